//! Presents machine code to regalloc2.

use std::ops::Range;

use gantry_ir::Target;
use iced_x86::Register;
use regalloc2::{
    Algorithm, Block, Inst, InstRange, MachineEnv, Operand, Output, PReg, PRegSet, RegAllocError,
    RegClass, RegallocOptions, VReg,
};
use smallvec::SmallVec;

use super::machine::{Access, GENERAL, MASK, MASK_REGISTERS, Machine, Role, VECTOR, general};
use crate::Effort;

/// The size of the units in which spill slots are counted.
pub const SLOT_BYTES: usize = 8;

pub const CALLEE_SAVED: [Register; 6] = {
    use Register::*;
    [RBX, RBP, R12, R13, R14, R15]
};

fn caller_saved(target: Target) -> PRegSet {
    use Register::*;
    let generals = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11].map(general);
    let vectors = (0..target.registers() as usize).map(|number| PReg::new(number, VECTOR));
    let masks = (1..=MASK_REGISTERS)
        .map(|number| PReg::new(number, MASK))
        .filter(|_| target.has_mask_registers());
    generals.into_iter().chain(vectors).chain(masks).collect()
}

/// Instructions are numbered through the blocks, with one more for each block's exit.
pub fn allocate(machine: &mut Machine, effort: Effort) -> Result<Output, RegAllocError> {
    let scratch = caller_saved(machine.target);
    let of_class = |class| scratch.into_iter().filter(|preg| preg.class() == class).collect();
    let saved = CALLEE_SAVED.map(general).into_iter().collect();
    let environment = MachineEnv {
        preferred_regs_by_class: [GENERAL, VECTOR, MASK].map(of_class),
        non_preferred_regs_by_class: [saved, PRegSet::empty(), PRegSet::empty()],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    let algorithm = match effort {
        Effort::Quick => Algorithm::Fastalloc,
        Effort::Full => Algorithm::Ion,
    };
    let options =
        RegallocOptions { algorithm, validate_ssa: cfg!(debug_assertions), verbose_log: false };
    regalloc2::run(&Problem::new(machine, scratch), &environment, &options)
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Call,
    Branch,
    Return,
}

#[derive(Clone, Default)]
struct Node {
    insts: Range<usize>,
    predecessors: SmallVec<[Block; 2]>,
    successors: SmallVec<[Block; 2]>,
}

struct Problem<'m> {
    machine: &'m Machine,
    nodes: Vec<Node>,
    /// Each instruction's kind and its place in `operands`.
    insts: Vec<(Kind, Range<usize>)>,
    operands: Vec<Operand>,
    clobbered_by_calls: PRegSet,
}

impl<'m> Problem<'m> {
    fn new(machine: &'m mut Machine, mut clobbered_by_calls: PRegSet) -> Self {
        let mut nodes = vec![Node::default(); machine.blocks.len()];
        let (mut insts, mut operands) = (Vec::new(), Vec::new());
        for (index, block) in machine.blocks.iter_mut().enumerate() {
            let first = insts.len();
            for inst in &mut block.insts {
                let start = operands.len();
                inst.visit(|&mut vreg, access| {
                    operands.push(match access {
                        Access::Use => Operand::reg_use(vreg),
                        Access::Any => Operand::any_use(vreg),
                        Access::PinnedUse(preg) => Operand::reg_fixed_use(vreg, preg),
                        Access::Def => Operand::reg_def(vreg),
                        Access::AnyDef => Operand::any_def(vreg),
                        Access::TiedDef => Operand::reg_reuse_def(vreg, operands.len() - start + 1),
                        Access::PinnedDef(preg) => Operand::reg_fixed_def(vreg, preg),
                    });
                });
                let kind = if inst.role == Role::Call { Kind::Call } else { Kind::Plain };
                insts.push((kind, start..operands.len()));
            }
            let successors = block.exit.successors();
            insts.push((if successors.is_empty() { Kind::Return } else { Kind::Branch }, 0..0));
            nodes[index].insts = first..insts.len();
            for &successor in successors {
                nodes[index].successors.push(Block::new(successor));
                nodes[successor].predecessors.push(Block::new(index));
            }
        }
        // A call defines its result there, and a register may not be both.
        clobbered_by_calls.remove(general(Register::RAX));
        Self { machine, nodes, insts, operands, clobbered_by_calls }
    }
}

impl regalloc2::Function for Problem<'_> {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.nodes.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let insts = &self.nodes[block.index()].insts;
        InstRange::new(Inst::new(insts.start), Inst::new(insts.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.nodes[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.nodes[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.machine.blocks[block.index()].params
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.machine.blocks[block.index()].cold
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.insts[inst.index()].0 == Kind::Return
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.insts[inst.index()].0 == Kind::Branch
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        self.machine.blocks[block.index()].exit.passed()
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst.index()].1.clone()]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        let is_call = self.insts[inst.index()].0 == Kind::Call;
        if is_call { self.clobbered_by_calls } else { PRegSet::empty() }
    }

    fn num_vregs(&self) -> usize {
        self.machine.vregs
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        let vector_bytes = self.machine.target.register_bytes();
        if class == VECTOR { vector_bytes / SLOT_BYTES } else { 1 }
    }
}

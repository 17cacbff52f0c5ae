//! The blocks of a function, and the instructions that have no result.
//!
//! A block is translated once a branch to it has been, so each comes after its dominators and
//! dead ones are skipped. A phi becomes a block parameter for each of its leaves.

use gantry_ir::{self as ir, Block, Compare, Edge, Pos, SwitchCase, Unroll};
use rustc_hash::FxHashMap;
use spirv::{LoopControl, Op};

use crate::binary::{Instruction, Operands};
use crate::reader::{Head, Reader};
use crate::{Id, Result};

#[derive(Default)]
pub struct Flow<'m> {
    labels: FxHashMap<Id, Label<'m>>,
    /// Reached, but not yet translated.
    pending: Vec<Id>,
    current: Id,
    /// The function's result type, and where a result in memory goes.
    pub result: (Id, Option<ir::Value>),
}

struct Label<'m> {
    block: Block,
    is_reached: bool,
    /// For each predecessor, the values that it passes and the number of the phi that takes each.
    incoming: FxHashMap<Id, Vec<(usize, Id)>>,
    body: Vec<Instruction<'m>>,
}

impl<'m> Reader<'m> {
    pub fn blocks(&mut self, body: &[Instruction<'m>]) -> Result {
        let mut first = None;
        for block in body.chunk_by(|_, next| next.op != Op::Label) {
            let id = block[0].blame(self.declare_block(block))?;
            first.get_or_insert(id);
        }
        let edge = self.edge(first.ok_or("a function has no block")?)?;
        self.builder().jump(edge);
        while let Some(id) = self.flow.pending.pop() {
            let label = self.flow.labels.get_mut(&id).expect("only labels are reached");
            let body = std::mem::take(&mut label.body);
            (self.flow.current, self.block, self.pos) = (id, label.block, Pos::NONE);
            let Some(end) = body.iter().position(|inst| is_terminator(inst.op)) else {
                bail!("the block %{id} has no terminator")
            };
            for inst in &body[..end] {
                inst.blame(self.statement(inst.op, inst.operands))?;
            }
            body[end].blame(self.terminator(body[end].op, body[end].operands))?;
        }
        Ok(())
    }

    fn declare_block(&mut self, instructions: &[Instruction<'m>]) -> Result<Id> {
        let (id, block) = ({ instructions[0].operands }.word()?, self.func.add_block());
        let (phis, body): (Vec<_>, _) = instructions[1..].iter().partition(|it| it.op == Op::Phi);
        let mut incoming = FxHashMap::<Id, Vec<_>>::default();
        for (number, Instruction { mut operands, .. }) in phis.into_iter().enumerate() {
            let [ty, id] = operands.words()?;
            let leaves = self.leaves(ty)?;
            let params = leaves.iter().map(|leaf| self.func.add_param(block, leaf.ty)).collect();
            self.define(id, ty, params)?;
            for &[value, from] in operands.0.as_chunks().0 {
                // A switch with several cases for one block may be listed once for each.
                let passed = incoming.entry(from).or_default();
                if passed.last().is_none_or(|&(last, _)| last != number) {
                    passed.push((number, value));
                }
            }
        }
        let label = Label { block, is_reached: false, incoming, body };
        ensure!(self.flow.labels.insert(id, label).is_none(), "%{id} is taken");
        Ok(id)
    }

    /// The way from the current block to another.
    fn edge(&mut self, to: Id) -> Result<Edge> {
        let Some(label) = self.flow.labels.get_mut(&to) else { bail!("%{to} is not a label") };
        if !std::mem::replace(&mut label.is_reached, true) {
            self.flow.pending.push(to);
        }
        let mut edge = Edge::from(label.block);
        for (_, id) in label.incoming.get(&self.flow.current).cloned().unwrap_or_default() {
            self.spend(1)?;
            edge.args.extend(self.value(id)?.leaves);
        }
        Ok(edge)
    }

    fn statement(&mut self, op: Op, mut operands: Operands<'m>) -> Result {
        match op {
            Op::Nop | Op::SelectionMerge | Op::LifetimeStart | Op::LifetimeStop => {}
            Op::AssumeTrueKHR => {}
            Op::Line => self.locate(operands)?,
            Op::NoLine => self.pos = Pos::NONE,
            Op::LoopMerge => {
                let [_merge, _continue, control] = operands.words()?;
                let header = self.flow.labels[&self.flow.current].block;
                self.func[header].unroll = match LoopControl::from_bits_retain(control) {
                    control if control.contains(LoopControl::DONT_UNROLL) => Unroll::By(1),
                    control if control.contains(LoopControl::UNROLL) => Unroll::Full,
                    _ => Unroll::Auto,
                };
            }
            Op::Store => self.store_instruction(operands)?,
            Op::CopyMemory | Op::CopyMemorySized => self.copy_instruction(op, operands)?,
            Op::ImageWrite => self.image_write(operands)?,
            Op::AtomicStore | Op::AtomicFlagClear => self.atomic_store(op, operands)?,
            Op::ControlBarrier | Op::MemoryBarrier | Op::GroupWaitEvents => {
                self.barrier(op, operands)?
            }
            _ => {
                let [ty, id] = operands.words()?;
                let leaves = self.compute(Head { op, ty, id }, operands)?;
                self.define(id, ty, leaves)?;
            }
        }
        Ok(())
    }

    fn terminator(&mut self, op: Op, mut operands: Operands<'_>) -> Result {
        match op {
            Op::Branch => {
                let edge = self.edge(operands.word()?)?;
                self.builder().jump(edge);
            }
            Op::BranchConditional => {
                let condition = self.operand(&mut operands)?.scalar()?;
                let (yes, no) = (self.edge(operands.word()?)?, self.edge(operands.word()?)?);
                self.builder().branch(condition, yes, no);
            }
            Op::Switch => {
                let selector = self.operand(&mut operands)?.scalar()?;
                let (ty, default) = (self.func.ty(selector), self.edge(operands.word()?)?);
                let mut cases = Vec::new();
                while !operands.0.is_empty() {
                    self.spend(default.args.len() as u64)?;
                    let bits = operands.literal(ty.bits())? & ty.ones();
                    let edge = self.edge(operands.word()?)?;
                    cases.push(SwitchCase { low: bits as i64, high: bits as i64, edge });
                }
                cases.sort_by_key(|case| case.low as u64);
                self.builder().switch(selector, Compare::LtU, &cases, &default);
            }
            Op::ReturnValue => {
                let value = self.operand(&mut operands)?;
                self.return_value(&value.leaves)?;
            }
            Op::Return => self.builder().ret(None),
            _ => {
                let result = self.func.result;
                let anything = (!result.is_void()).then(|| self.func.undef(result));
                self.builder().ret(anything);
            }
        }
        Ok(())
    }
}

fn is_terminator(op: Op) -> bool {
    use Op::*;
    matches!(op, Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable)
}

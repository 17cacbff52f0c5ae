//! Moves constants into the registers that an inner loop leaves free.
//!
//! Selection reads each constant from the pool where it is needed, which costs a load but never
//! a spill. The allocator cannot reload a constant, so it is given only those that surely fit.

use std::cmp::Reverse;
use std::ops::Range;

use regalloc2::{RegClass, VReg};
use rustc_hash::FxHashMap;

use super::machine::{
    Block, Constant, Exit, Inst, MASK, MASK_REGISTERS, Machine, Operand, Role, VECTOR,
};
use super::spill::COLD_REGISTERS;

/// The registers left for the allocator to make moves with.
const SPARE_REGISTERS: usize = 2;

pub fn hoist_constants(machine: &mut Machine) {
    let mut entries = vec![Vec::new(); machine.blocks.len()];
    for (index, block) in machine.blocks.iter().enumerate() {
        if let Exit::Jump(target, _) = block.exit
            && target > index
        {
            entries[target].push(index);
        }
    }
    for blocks in machine.inner_loops.clone() {
        if let [preheader] = entries[blocks.start][..] {
            hoist(machine, preheader, blocks);
        }
    }
}

fn hoist(machine: &mut Machine, preheader: usize, blocks: Range<usize>) {
    let mut counts: FxHashMap<Constant, usize> = FxHashMap::default();
    let hot = machine.blocks[blocks.clone()].iter().filter(|block| !block.cold);
    for inst in hot.flat_map(|block| &block.insts) {
        if inst.role == Role::Call {
            return;
        }
        for operand in &inst.operands {
            if let &Operand::Constant(constant) = operand {
                // Hoisting a load of its own saves an instruction too.
                *counts.entry(constant).or_default() += 1 + usize::from(inst.code == constant.load);
            }
        }
    }
    let has_cold = machine.blocks[blocks.clone()].iter().any(|block| block.cold);
    let spare = SPARE_REGISTERS + if has_cold { COLD_REGISTERS } else { 0 };
    let mut hoisted = FxHashMap::default();
    for (class, registers) in
        [(VECTOR, machine.target.registers() as usize), (MASK, MASK_REGISTERS)]
    {
        let mut wanted: Vec<_> = counts.iter().filter(|(it, _)| it.view.class() == class).collect();
        if wanted.is_empty() {
            continue;
        }
        wanted.sort_by_key(|&(constant, &count)| (Reverse(count), constant.offset));
        let taken = pressure(&mut machine.blocks[blocks.clone()], class) + spare;
        for (&constant, _) in wanted.into_iter().take(registers.saturating_sub(taken)) {
            let reg = machine.fresh(constant.view);
            machine.blocks[preheader].append(Inst::load_constant(reg, constant));
            hoisted.insert(constant, reg);
        }
    }

    // A loaded constant is used only in its own block.
    for block in machine.blocks[blocks].iter_mut().filter(|block| !block.cold) {
        let mut renamed: FxHashMap<VReg, VReg> = FxHashMap::default();
        let passed = block.exit.passed();
        block.insts.retain_mut(|inst| {
            if let [Operand::Def(result), Operand::Constant(constant)] = inst.operands[..]
                && inst.code == constant.load
            {
                let reg = hoisted.get(&constant).filter(|_| !passed.contains(&result.vreg));
                renamed.extend(reg.map(|reg| (result.vreg, reg.vreg)));
                return reg.is_none();
            }
            inst.visit(|vreg, _| *vreg = renamed.get(vreg).copied().unwrap_or(*vreg));
            for operand in &mut inst.operands {
                if let Operand::Constant(constant) = operand
                    && let Some(&reg) = hoisted.get(constant)
                {
                    *operand = Operand::Any(reg);
                }
            }
            true
        });
    }
}

/// The most registers of `class` that a loop needs at once. A value that the loop does not
/// mention can wait in memory, and does not count.
fn pressure(blocks: &mut [Block], class: RegClass) -> usize {
    let mut spans: FxHashMap<VReg, Range<usize>> = FxHashMap::default();
    let mut time = 0;
    let mut mention = |vreg: VReg, is_def: bool, time: usize| {
        if vreg.class() == class {
            let span = spans.entry(vreg).or_insert(if is_def { time..time } else { 0..usize::MAX });
            span.end = span.end.max(time);
        }
    };
    for block in blocks.iter_mut().filter(|block| !block.cold) {
        block.params.iter().for_each(|&param| mention(param, true, time));
        for inst in &mut block.insts {
            time += 1;
            inst.visit(|&mut vreg, access| mention(vreg, access.is_def(), time));
        }
        time += 1;
        block.exit.passed().iter().for_each(|&arg| mention(arg, false, time));
    }
    let mut changes = vec![0isize; time + 1];
    for span in spans.values() {
        // A result that is read only after the loop is needed until its end.
        changes[span.start] += 1;
        changes[if span.is_empty() { time } else { span.end.min(time) }] -= 1;
    }
    let live = changes.iter().scan(0, |live, change| {
        *live += change;
        Some(*live)
    });
    live.max().unwrap_or(0) as usize
}

//! Tells the allocator what to keep in memory, in blocks that run out of registers.
//!
//! Left alone, regalloc2 answers a shortage by storing a value at once and loading it for every
//! use, which puts memory on the critical path. Here the value whose next use is furthest away is
//! evicted (Belady), and its live range is cut with copies:
//!
//!     v1 = add ..              v7 = add ..
//!     mul .., v1               mul .., v7
//!     ..               =>      v1 = copy v7      v1 never needs a register,
//!                              ..                so it goes to the stack
//!     sub v1, ..               v8 = copy v1
//!                              sub v8, ..
//!
//! Copies change no meaning, so a poor choice costs only time.

use regalloc2::{RegClass, VReg};
use rustc_hash::{FxHashMap, FxHashSet};

use super::machine::{Access, GENERAL, Inst, Machine, VECTOR, View};

/// The registers that a cold block may use, so that it does not evict what the hot path holds.
pub const COLD_REGISTERS: usize = 5;

/// Of the 15 general registers, two are left for the instructions that need particular ones.
const GENERAL_REGISTERS: usize = 13;
/// In a shorter block, the allocator's own choice of general registers is as good.
const MIN_INSTS_FOR_GENERAL: usize = 200;

/// When a value is next needed, if ever, as the index of an instruction.
type NextUse = Option<usize>;

struct Mention {
    time: usize,
    vreg: VReg,
    access: Access,
    next: NextUse,
    /// The stay in a register that serves it. Without one, it reads memory.
    stay: Option<usize>,
}

#[derive(Clone, Copy)]
struct Resident {
    vreg: VReg,
    next: NextUse,
    stay: usize,
    /// Whether memory lacks the value.
    dirty: bool,
}

/// The blocks that first and last mention a register.
#[derive(Clone, Copy)]
struct Extent {
    first: usize,
    last: usize,
}

pub fn split_live_ranges(machine: &mut Machine) {
    let mut extents = vec![Extent { first: usize::MAX, last: 0 }; machine.vregs];
    for (index, block) in machine.blocks.iter_mut().enumerate() {
        let mut mention = |vreg: VReg, last: usize| {
            let extent = &mut extents[vreg.vreg()];
            *extent = Extent { first: extent.first.min(index), last: extent.last.max(last) };
        };
        block.params.iter().for_each(|&param| mention(param, index));
        block.insts.iter_mut().for_each(|inst| inst.visit(|&mut vreg, _| mention(vreg, index)));
        block.exit.passed().iter().for_each(|&arg| mention(arg, index + 1));
    }
    for (index, class) in
        (0..machine.blocks.len()).flat_map(|index| [(index, VECTOR), (index, GENERAL)])
    {
        let block = &mut machine.blocks[index];
        let registers = match class {
            GENERAL if block.cold || block.insts.len() < MIN_INSTS_FOR_GENERAL => continue,
            GENERAL => GENERAL_REGISTERS,
            _ if block.cold => COLD_REGISTERS,
            _ => machine.target.registers() as usize - 1,
        };
        if 3 * block.insts.len() <= registers {
            continue;
        }
        let loop_start = block.loop_start;
        let outlives = |vreg: VReg| {
            extents[vreg.vreg()].last > index || extents[vreg.vreg()].first < loop_start
        };
        let (mentions, inputs) = mentions(&mut block.insts, class, outlives);
        let plan = Plan::new(mentions, inputs, registers);
        if !plan.evicted.is_empty() {
            plan.apply(machine, index, class);
        }
    }
}

/// Each mention of a register of the class, and the values that come from other blocks with the time
/// of their first use.
fn mentions(
    insts: &mut [Inst],
    class: RegClass,
    outlives: impl Fn(VReg) -> bool,
) -> (Vec<Mention>, Vec<(usize, VReg)>) {
    let mut mentions = Vec::new();
    for (time, inst) in insts.iter_mut().enumerate() {
        inst.visit(|&mut vreg, access| {
            if vreg.class() == class {
                mentions.push(Mention { time, vreg, access, next: None, stay: None });
            }
        });
    }
    let mut upcoming: FxHashMap<VReg, usize> = FxHashMap::default();
    for group in mentions.chunk_by_mut(|a, b| a.time == b.time).rev() {
        for mention in group.iter_mut() {
            let after_block = outlives(mention.vreg).then_some(insts.len());
            mention.next = upcoming.get(&mention.vreg).copied().or(after_block);
        }
        for mention in group {
            match mention.access.is_def() {
                true => upcoming.remove(&mention.vreg),
                false => upcoming.insert(mention.vreg, mention.time),
            };
        }
    }
    let mut inputs: Vec<_> = upcoming.into_iter().map(|(vreg, time)| (time, vreg)).collect();
    inputs.sort_unstable();
    (mentions, inputs)
}

#[derive(Default)]
struct Plan {
    mentions: Vec<Mention>,
    residents: Vec<Resident>,
    stays: usize,
    /// The values that are in memory at some time.
    evicted: FxHashSet<VReg>,
    /// The copies to memory, each with the instruction that it goes before.
    stores: Vec<(usize, Resident)>,
}

impl Plan {
    fn new(mut mentions: Vec<Mention>, inputs: Vec<(usize, VReg)>, registers: usize) -> Self {
        let mut plan = Self::default();
        for (time, vreg) in inputs {
            if plan.residents.len() < registers {
                plan.admit(vreg, Some(time), false);
            } else {
                plan.evicted.insert(vreg);
            }
        }
        for group in mentions.chunk_by_mut(|a, b| a.time == b.time) {
            let time = group[0].time;
            for mention in group
                .iter_mut()
                .filter(|mention| matches!(mention.access, Access::Use | Access::PinnedUse(_)))
            {
                if plan.find(mention.vreg).is_none() {
                    plan.make_room(time, registers);
                    plan.admit(mention.vreg, Some(time), false);
                }
            }
            for mention in group.iter_mut() {
                if let Some(resident) = plan.find(mention.vreg) {
                    (mention.stay, resident.next) = (Some(resident.stay), mention.next);
                }
            }
            plan.residents.retain(|resident| resident.next.is_some());
            for mention in group.iter_mut().filter(|mention| mention.access.is_def()) {
                plan.make_room(time, registers);
                mention.stay = Some(plan.stays);
                plan.admit(mention.vreg, mention.next, true);
            }
        }
        Self { mentions, ..plan }
    }

    fn find(&mut self, vreg: VReg) -> Option<&mut Resident> {
        self.residents.iter_mut().find(|resident| resident.vreg == vreg)
    }

    fn admit(&mut self, vreg: VReg, next: NextUse, dirty: bool) {
        self.residents.push(Resident { vreg, next, stay: self.stays, dirty });
        self.stays += 1;
    }

    fn make_room(&mut self, time: usize, registers: usize) {
        if self.residents.len() < registers {
            return;
        }
        let distance = |&index: &usize| (self.residents[index].next, !self.residents[index].dirty);
        let furthest = (0..self.residents.len()).max_by_key(distance).expect("there are registers");
        let victim = self.residents.swap_remove(furthest);
        self.evicted.insert(victim.vreg);
        self.stores.extend(victim.dirty.then_some((time, victim)));
    }

    /// An evicted value keeps its name in memory, and has a new one for each stay in a register.
    fn apply(self, machine: &mut Machine, block: usize, class: RegClass) {
        let view = if class == GENERAL { View::Qword } else { View::vector(machine.target) };
        let old = std::mem::take(&mut machine.blocks[block].insts);
        let mut insts = Vec::with_capacity(2 * old.len());
        let mut names: Vec<Option<VReg>> = vec![None; self.stays];
        let (mut mentions, mut stores) = (self.mentions.iter(), self.stores.iter().peekable());
        for (time, mut inst) in old.into_iter().enumerate() {
            while let Some((_, victim)) = stores.next_if(|&&(due, _)| due == time) {
                let name = names[victim.stay].expect("a dirty value was defined in its stay");
                insts.push(Inst::copy((victim.vreg, Access::AnyDef), (name, Access::Use)));
            }
            inst.visit(|vreg, access| {
                let mention = (vreg.class() == class).then(|| mentions.next()).flatten();
                let Some(stay) =
                    mention.and_then(|it| it.stay).filter(|_| self.evicted.contains(vreg))
                else {
                    return;
                };
                if names[stay].is_none() && access != Access::Any {
                    let name = machine.fresh(view).vreg;
                    insts.extend(
                        (!access.is_def())
                            .then(|| Inst::copy((name, Access::Def), (*vreg, Access::Any))),
                    );
                    names[stay] = Some(name);
                }
                *vreg = names[stay].unwrap_or(*vreg);
            });
            insts.push(inst);
        }
        machine.blocks[block].insts = insts;
    }
}

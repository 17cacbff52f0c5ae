//! Moves invariant code out of loops, into their preheaders.
//!
//! Pure instructions can run anywhere. A load moves if nothing in the loop may write its memory,
//! and either every trip runs it or its address is certainly valid. Nothing leaves a cold block.
//! Needs: loops in canonical form.

use cranelift_entity::SecondaryMap;
use gantry_ir::loops::Loop;
use gantry_ir::{Binary, Block, Function, Op, Space, Unary, Value};

use super::accumulate::{MAX_CANDIDATES, accesses_to};
use super::alias::{Aliasing, Effect, Location};
use super::fold::Stage;
use crate::Facts;
use crate::graph::{Graph, Homes, count_uses};

/// The most distinct writes of a loop that are told apart.
const MAX_WRITES: usize = 64;
/// How many more packets, and how many more conditions, hoisting may keep alive through a loop.
const SPARE_PACKETS: i32 = 16;
const SPARE_CONDITIONS: i32 = 2;

/// What a loop may write.
struct LoopWrites<'a> {
    aliasing: &'a Aliasing,
    /// `None` if that may be anything.
    locations: Option<Vec<Location>>,
    /// Whether it has a barrier or a check.
    pins_loads: bool,
}

impl<'a> LoopWrites<'a> {
    fn new(
        func: &Function,
        graph: &Graph,
        homes: &Homes,
        aliasing: &'a Aliasing,
        id: Loop,
    ) -> Self {
        let mut this = Self { aliasing, locations: Some(Vec::new()), pins_loads: false };
        for value in func.insts_in(&graph.loops[id].blocks) {
            match (aliasing.effect(func, value), &mut this.locations) {
                (Effect::None | Effect::Reads(_), _) => {}
                (Effect::Writes(mut write), Some(known)) if known.len() < MAX_WRITES => {
                    write.span =
                        write.span.filter(|it| homes.is_invariant(&graph.loops, id, it.base));
                    if !known.contains(&write) {
                        known.push(write);
                    }
                }
                _ => {
                    this.locations = None;
                    this.pins_loads |= matches!(func[value].op, Op::Barrier | Op::Check(_));
                }
            }
        }
        this
    }

    /// Whether a load from an invariant address may leave the loop. Across a barrier, loading
    /// again is cheaper than saving the value.
    fn spares(&self, read: Location) -> bool {
        match &self.locations {
            Some(writes) => !writes.iter().any(|&write| self.aliasing.may_overlap(write, read)),
            None => read.origin.space == Space::Constant && !self.pins_loads,
        }
    }
}

struct Hoister<'a> {
    func: &'a mut Function,
    graph: &'a Graph,
    facts: &'a Facts<'a>,
    aliasing: &'a Aliasing,
    homes: Homes,
    cold: SecondaryMap<Block, bool>,
    /// In packet code, how often each value is used.
    uses: Option<SecondaryMap<Value, u32>>,
}

pub fn hoist_invariants(
    func: &mut Function,
    graph: &Graph,
    aliasing: &Aliasing,
    facts: &Facts,
    stage: Stage,
) {
    let mut hoister = Hoister {
        homes: Homes::new(func, &graph.cfg),
        cold: graph.cold_blocks(func),
        uses: (stage != Stage::Item).then(|| count_uses(func, &graph.cfg)),
        func,
        graph,
        facts,
        aliasing,
    };
    graph.loops.inner_first().for_each(|id| hoister.hoist_from(id));
}

impl Hoister<'_> {
    fn hoist_from(&mut self, id: Loop) {
        let Graph { loops, dominators, .. } = self.graph;
        let writes = LoopWrites::new(self.func, self.graph, &self.homes, self.aliasing, id);
        let (preheader, certain) =
            (self.graph.preheader(id), self.graph.last_certain(self.func, id));
        let mut spare = [SPARE_PACKETS, SPARE_CONDITIONS];
        for &block in &loops[id].blocks {
            if loops.innermost(block) != Some(id) || self.cold[block] != self.cold[loops[id].header]
            {
                continue;
            }
            let is_certain = dominators.dominates(block, certain);
            let mut insts = std::mem::take(&mut self.func[block].insts);
            insts.retain(|&value| {
                let inst = &self.func[value];
                let is_movable =
                    inst.args.iter().all(|&arg| self.homes.is_invariant(loops, id, arg))
                        && match self.aliasing.effect(self.func, value) {
                            Effect::None => inst.op.is_pure(),
                            Effect::Reads(read) => {
                                (is_certain || self.is_valid(read)) && writes.spares(read)
                            }
                            _ => false,
                        };
                let moves = is_movable && self.take_register(value, preheader, &mut spare);
                if moves {
                    self.func[preheader].insts.push(value);
                    self.homes.set(value, preheader);
                }
                !moves
            });
            self.func[block].insts = insts;
        }
    }

    /// Whether memory can be read whatever path led here.
    fn is_valid(&self, read: Location) -> bool {
        read.span.is_some_and(|span| {
            let size = match self.func[span.base].op {
                Op::SlotAddr(slot) => self.func[slot].size,
                Op::GlobalAddr(id) => self.facts.module.globals[id].size,
                _ => 0,
            };
            span.start >= 0 && span.end as u64 <= size
        })
    }

    /// Finds room to keep `value` through the loop. It may take the place of an operand that was
    /// hoisted for its sake alone.
    fn take_register(&self, value: Value, preheader: Block, spare: &mut [i32; 2]) -> bool {
        let Some(uses) = &self.uses else { return true };
        let class = |value: Value| {
            let ty = self.func.ty(value);
            ty.is_packet().then_some(usize::from(ty.is_bool()))
        };
        let mut left = *spare;
        for &arg in &self.func[value].args {
            if let Some(class) =
                class(arg).filter(|_| uses[arg] == 1 && self.homes.get(arg) == Some(preheader))
            {
                left[class] += 1;
            }
        }
        class(value).into_iter().for_each(|class| left[class] -= 1);
        // Reloading a spilled value costs one instruction, so anything dearer is worth a spill.
        let fits = left.iter().zip(&*spare).all(|(left, before)| left >= before || *left >= 0);
        let moves = fits || is_dear(self.func[value].op);
        if moves {
            *spare = left;
        }
        moves
    }
}

fn is_dear(op: Op) -> bool {
    use Binary::{DivS, DivU, FDiv, MulHiS, MulHiU, RemS, RemU};
    matches!(
        op,
        Op::Gather(_)
            | Op::Unary(Unary::FSqrt)
            | Op::Binary(DivS | DivU | RemS | RemU | FDiv | MulHiS | MulHiU)
    )
}

/// Whether a loop has an access that could leave it, if only every trip were sure to run it.
pub fn gains_from_rotation(
    func: &Function,
    graph: &Graph,
    homes: &Homes,
    aliasing: &Aliasing,
    id: Loop,
) -> bool {
    let writes = LoopWrites::new(func, graph, homes, aliasing, id);
    let every_trip = |block: &&Block| graph.dominators.dominates(**block, graph.latch(id));
    let blocks = graph.loops[id].blocks[1..].iter().filter(every_trip);
    let is_fixed = |&&value: &&Value| {
        func[value].op.mem().is_some() && homes.is_invariant(&graph.loops, id, func[value].args[0])
    };
    let accesses = blocks.flat_map(|&block| &func[block].insts).filter(is_fixed);
    accesses.take(MAX_CANDIDATES).any(|&value| match aliasing.effect(func, value) {
        Effect::Reads(read) => writes.spares(read),
        _ => accesses_to(func, graph, aliasing, id, value).is_some(),
    })
}

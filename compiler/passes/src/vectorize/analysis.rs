//! Finds each value's shape, and where control flow diverges.
//!
//! Shapes flow through data, and through control in two ways. Where lanes that parted at a
//! *divergent* branch meet again, the block's parameters vary. Lanes leave a *divergent loop* in
//! different iterations, so what it computes varies for uses after it, even if it is uniform inside.
//!
//! A shape speaks only of the lanes that are on.

use std::collections::BTreeMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use gantry_ir::loops::Loop;
use gantry_ir::{Block, Function, Op, Terminator, Type, Value};
use smallvec::SmallVec;

use super::flow::Flow;
use super::shape::{LowBits, OffsetTable, Shape};
use super::sub_group;
use super::transfer::Operation;
use crate::graph::edge_between;

/// Which values a gang may be assumed to keep clear of limits with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assume {
    Nothing,
    /// Those that depend on the group's position. A local id meets its limits in every group.
    AcrossGroups,
    AcrossItems,
}

pub struct Shapes {
    pub table: OffsetTable,
    pub sub_group_size: u32,
    /// The values whose shapes hold only for gangs that pass [`super::guard`], in order.
    pub assumed: Vec<Value>,
    shapes: SecondaryMap<Value, Shape>,
    branches: EntitySet<Block>,
    joins: EntitySet<Block>,
    loops: EntitySet<Loop>,
}

impl Shapes {
    /// `seeds` are the shapes of the first parameters, over `table`. The rest are uniform.
    pub fn new(
        func: &Function,
        flow: &Flow,
        table: OffsetTable,
        seeds: &[Shape],
        assume: Assume,
        sub_group_size: u32,
    ) -> Self {
        let mut this = Self {
            table,
            sub_group_size,
            assumed: Vec::new(),
            shapes: SecondaryMap::with_default(Shape::UNIFORM),
            branches: EntitySet::new(),
            joins: EntitySet::new(),
            loops: EntitySet::new(),
        };
        for (&param, &seed) in func.params().iter().zip(seeds) {
            this.shapes[param] = seed;
        }
        // A sweep takes loops to keep the shapes they have so far, until the back edges agree.
        this.sweep(func, flow, assume, true);
        while this.widen_headers(func, flow) {
            this.sweep(func, flow, assume, false);
        }
        this
    }

    /// The shape of `value` where it is defined.
    pub fn of(&self, func: &Function, value: Value) -> Shape {
        match func[value].op {
            Op::Const(bits) => Shape::uniform(LowBits::constant(func.ty(value), bits)),
            _ => self.shapes[value],
        }
    }

    /// The shape of `value` as `block` sees it.
    pub fn at(&self, func: &Function, flow: &Flow, value: Value, block: Block) -> Shape {
        match self.divergent_loops_left(flow, value, block).next() {
            Some(_) => Shape::VARYING,
            None => self.of(func, value),
        }
    }

    /// The divergent loops that define `value` and that `block` comes after, innermost first.
    pub fn divergent_loops_left(
        &self,
        flow: &Flow,
        value: Value,
        block: Block,
    ) -> impl Iterator<Item = Loop> {
        let left = flow.home(value).into_iter().flat_map(move |home| flow.loops_left(home, block));
        left.filter(|&id| self.is_divergent_loop(id))
    }

    pub fn is_divergent_branch(&self, block: Block) -> bool {
        self.branches.contains(block)
    }

    /// Whether lanes may reach `block` along different edges, or at different times.
    pub fn is_divergent_join(&self, block: Block) -> bool {
        self.joins.contains(block)
    }

    pub fn is_divergent_loop(&self, id: Loop) -> bool {
        self.loops.contains(id)
    }

    fn sweep(&mut self, func: &Function, flow: &Flow, assume: Assume, first: bool) {
        self.assumed.clear();
        for &block in &flow.order {
            if block != Function::ENTRY {
                self.merge_params(func, flow, block, first);
            }
            for &value in &func[block].insts {
                self.shapes[value] = self.instruction(func, flow, block, value, assume);
            }
            if let Terminator::Branch(condition, edges) = &func[block].term
                && !self.at(func, flow, *condition, block).is_uniform()
                && self.branches.insert(block)
            {
                self.diverge(
                    func,
                    flow,
                    flow.loops.innermost(block),
                    edges.iter().map(|edge| edge.block).collect(),
                );
            }
        }
    }

    fn instruction(
        &mut self,
        func: &Function,
        flow: &Flow,
        block: Block,
        value: Value,
        assume: Assume,
    ) -> Shape {
        let inst = &func[value];
        let args: SmallVec<[Shape; 4]> =
            inst.args.iter().map(|&arg| self.at(func, flow, arg, block)).collect();
        if let Op::SubGroup(op) = inst.op {
            return sub_group::shape(op, &args, self.table.lanes(), self.sub_group_size);
        }
        let operand = inst.args.first().map_or(Type::VOID, |&arg| func.ty(arg));
        let operation = Operation { op: inst.op, ty: inst.ty, operand, args: &args };
        let shape = operation.shape(&mut self.table);

        let origin = flow.origin(value);
        let roams = match assume {
            Assume::Nothing => false,
            Assume::AcrossGroups => origin.group,
            Assume::AcrossItems => true,
        };
        // A value that is known in every lane is the same in every gang, so it never roams.
        let is_fixed = |arg: &Shape| !arg.is_uniform() && arg.constant_base(operand).is_some();
        if shape.is_varying()
            && roams
            && !origin.execution
            && (inst.op == Op::Select || !args.iter().any(is_fixed))
            && let Some(assumed) = operation.assumed_shape(&mut self.table)
        {
            self.assumed.push(value);
            return assumed;
        }
        shape
    }

    /// Gives parameters the join of what forward edges pass. A header also keeps what it has.
    fn merge_params(&mut self, func: &Function, flow: &Flow, block: Block, first: bool) {
        let keeps = !first && flow.loops.headed_by(block).is_some();
        let sources = flow.cfg.predecessors(block).iter();
        let sources: SmallVec<[Block; 4]> =
            sources.copied().filter(|&from| flow.index(from) < flow.index(block)).collect();
        for (index, &param) in func[block].params.iter().enumerate() {
            let inputs =
                sources.iter().filter_map(|&from| self.passed(func, flow, from, block, index));
            let inputs = inputs.chain(keeps.then_some(self.shapes[param]));
            self.shapes[param] = if self.is_divergent_join(block) {
                let inputs: SmallVec<[Shape; 4]> = inputs.collect();
                let blend =
                    inputs.iter().copied().reduce(Shape::blend).filter(|_| inputs.len() > 1);
                blend.unwrap_or(Shape::VARYING)
            } else {
                inputs.reduce(|a, b| a.join(b, func.ty(param))).unwrap_or(Shape::UNIFORM)
            };
        }
    }

    /// The shape of what an edge passes to a parameter, unless that is undefined.
    fn passed(
        &self,
        func: &Function,
        flow: &Flow,
        from: Block,
        to: Block,
        index: usize,
    ) -> Option<Shape> {
        let arg = edge_between(func, from, to)?.args[index];
        (func[arg].op != Op::Undef).then(|| self.at(func, flow, arg, from))
    }

    /// Joins what back edges pass into the headers. Says whether any shape changed.
    fn widen_headers(&mut self, func: &Function, flow: &Flow) -> bool {
        let mut changed = false;
        for id in flow.loops.inner_first() {
            let (header, latch) = (flow.loops[id].header, flow.loops[id].latches[0]);
            for (index, &param) in func[header].params.iter().enumerate() {
                if let Some(passed) = self.passed(func, flow, latch, header, index) {
                    let joined = self.shapes[param].join(passed, func.ty(param));
                    changed |= std::mem::replace(&mut self.shapes[param], joined) != joined;
                }
            }
        }
        changed
    }

    /// Follows lanes that part in `enclosing` and go to `targets`, until all have met again.
    fn diverge(
        &mut self,
        func: &Function,
        flow: &Flow,
        enclosing: Option<Loop>,
        targets: Vec<Block>,
    ) {
        let (mut enclosing, mut targets) = (enclosing, targets);
        while self.find_joins(func, flow, enclosing, &targets)
            && let Some(id) = enclosing
            && self.loops.insert(id)
        {
            // From outside, the loop is now one divergent branch to all its exits.
            targets = flow.exits(func, id);
            self.joins.extend(targets.iter().copied());
            enclosing = flow.loops[id].parent;
        }
    }

    /// Marks where paths from different targets meet within the loop. Says whether some lanes can
    /// leave the loop before they meet the others.
    fn find_joins(
        &mut self,
        func: &Function,
        flow: &Flow,
        within: Option<Loop>,
        targets: &[Block],
    ) -> bool {
        let is_outside = |block| within.is_some_and(|id| !flow.is_inside(id, block));
        let is_header = |block| within.is_some_and(|id| flow.loops[id].header == block);
        let mut leaves = targets.iter().any(|&target| is_outside(target));
        // For each block that lanes are heading for, the last target or join on the way there.
        let mut frontier: BTreeMap<usize, Block> = targets
            .iter()
            .filter(|&&target| !is_outside(target) && !is_header(target))
            .map(|&target| (flow.index(target), target))
            .collect();
        while frontier.len() > 1
            && let Some((index, path)) = frontier.pop_first()
        {
            // Without this, a chain of early exits is walked once for each of them.
            if let Some((&other, _)) = frontier.first_key_value()
                && frontier.len() == 1
                && flow.funnels_into(flow.order[index], flow.order[other])
            {
                self.joins.insert(flow.order[other]);
                break;
            }
            for next in func[flow.order[index]].term.successors() {
                if is_outside(next) {
                    leaves = true;
                } else if flow.index(next) > index {
                    let known = frontier.entry(flow.index(next)).or_insert(path);
                    if *known != path {
                        *known = next;
                        self.joins.insert(next);
                    }
                }
            }
        }
        leaves
    }
}

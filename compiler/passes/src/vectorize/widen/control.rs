//! Emits the linearised control flow, with the masks and blends that stand in for divergence.
//!
//! Block parameters and masks are variables that edges assign, so that it does not matter how
//! many other blocks run between an edge and its target.

use cranelift_entity::SecondaryMap;
use gantry_ir::loops::Loop;
use gantry_ir::ssa::Variable;
use gantry_ir::{Binary, Block, Edge, Function, Op, Pos, Terminator, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{Cells, Mask, Packets, Widener};

use crate::vectorize::linearize::{Node, Step, anchor};

struct Control<'w, 'a, 'c> {
    w: &'w mut Widener<'a, 'c>,
    /// The first output block of each step.
    starts: Vec<Block>,
    params: SecondaryMap<Value, Cells>,
    /// For each mask owner, the lanes that have arrived.
    arrived: SecondaryMap<Block, Cells>,
    masks: SecondaryMap<Block, Packets>,
    /// What a block forgets before its edges assign: the state of the blocks that it anchors.
    resets: SecondaryMap<Block, Vec<Variable>>,
    /// Header parameters whose cells keep each lane's value after it has left the loop.
    frozen: SecondaryMap<Value, bool>,
}

pub fn emit_steps(w: &mut Widener) {
    let linear = w.linear;
    let starts = (0..linear.steps.len())
        .map(|index| if index == 0 { Function::ENTRY } else { w.b.func.add_block() })
        .collect();
    let mut control = Control {
        w,
        starts,
        params: SecondaryMap::new(),
        arrived: SecondaryMap::new(),
        masks: SecondaryMap::new(),
        resets: SecondaryMap::new(),
        frozen: SecondaryMap::new(),
    };
    control.declare_blocks();
    control.declare_latest();
    for (index, step) in linear.steps.iter().enumerate() {
        control.w.b.block = control.starts[index];
        control.w.b.pos = Pos::NONE;
        match step.node {
            Node::Block(block) => control.emit_block(block, step),
            Node::Repeat(id) => control.emit_repeat(id, step),
            Node::End => {}
        }
    }
}

impl Control<'_, '_, '_> {
    fn declare_blocks(&mut self) {
        let (func, flow) = (self.w.func, self.w.flow);
        for &block in &flow.order {
            let Some(anchor) = anchor(flow, block) else { continue };
            if self.w.linear.step(block).mask_owner == block {
                self.arrived[block] = self.w.declare(Type::BOOL);
                self.resets[anchor].extend(&self.arrived[block]);
            }
            for &param in &func[block].params {
                self.params[param] = if self.w.shapes.of(func, param).is_varying() {
                    self.w.declare(func.ty(param))
                } else {
                    smallvec![self.w.variables.declare(func.ty(param))]
                };
                self.resets[anchor].extend(&self.params[param]);
            }
        }
    }

    /// Gives cells to the values that are used after their divergent loops.
    fn declare_latest(&mut self) {
        let (func, flow, shapes) = (self.w.func, self.w.flow, self.w.shapes);
        let mut outermost = FxHashMap::<Value, Loop>::default();
        for &block in &flow.order {
            for value in func.uses_in(block) {
                if let Some(id) = shapes.divergent_loops_left(flow, value, block).last() {
                    let known = outermost.entry(value).or_insert(id);
                    *known = std::cmp::min_by_key(*known, id, |&id| flow.loops[id].depth);
                }
            }
        }
        let mut escaping: Vec<_> = outermost.into_iter().collect();
        escaping.sort_unstable();
        for (value, id) in escaping {
            let is_carried = flow.home(value) == Some(flow.loops[id].header)
                && func[value].op == Op::Param
                && shapes.of(func, value).is_varying();
            let cells = if is_carried {
                self.frozen[value] = true;
                self.params[value].clone()
            } else {
                let cells = self.w.declare(func.ty(value));
                self.resets[flow.preheader(id)].extend(&cells);
                cells
            };
            self.w.latest.insert(value, cells);
        }
    }

    fn emit_block(&mut self, block: Block, step: &Step) {
        let func = self.w.func;
        self.w.block = block;
        if step.mask_owner == block {
            self.masks[block] = self.take_mask(block);
        }
        let packets = self.masks[step.mask_owner].clone();
        if let Some(skip_to) = step.skip_to {
            let (body, any) = (self.w.b.func.add_block(), self.w.any(&packets));
            self.w.b.branch(any, body, self.starts[skip_to]);
            self.w.b.block = body;
        }
        if step.skip_to.is_some() || step.mask_owner != block {
            self.w.b.func[self.w.b.block].cold = func[block].cold;
        }
        self.w.mask = Mask { packets, full: step.mask_owner == Function::ENTRY };

        for &param in func[block].params.iter().filter(|_| block != Function::ENTRY) {
            let parts = self.w.read(&self.params[param]);
            if self.frozen[param] {
                self.w.values[param] = parts;
            } else {
                self.w.define(param, parts);
            }
        }
        self.w.emit_insts();
        for &cell in &self.resets[block] {
            let ty = self.w.variables.ty(cell);
            let blank = if ty.is_bool() { self.w.b.int(ty, 0) } else { self.w.b.func.undef(ty) };
            self.w.write(&[cell], &[blank]);
        }
        self.emit_terminator(block, step);
    }

    fn take_mask(&mut self, block: Block) -> Packets {
        let ty = self.w.packet_type(Type::BOOL);
        if block == Function::ENTRY {
            let all = self.w.b.int(ty, 1);
            return self.w.repeated(all);
        }
        let mask = self.w.read(&self.arrived[block]);
        if self.w.flow.loops.headed_by(block).is_some() {
            // From here on, the cells gather the lanes of the next iteration.
            let none = self.w.b.int(ty, 0);
            self.w.write(&self.arrived[block], &self.w.repeated(none));
        }
        mask
    }

    fn emit_terminator(&mut self, block: Block, step: &Step) {
        let mask = self.w.mask.packets.clone();
        match &self.w.func[block].term {
            Terminator::Return(_) => {}
            Terminator::Jump(edge) => self.follow(edge, &mask, &mask),
            Terminator::Branch(condition, edges) if self.w.shapes.is_divergent_branch(block) => {
                self.w.b.pos = self.w.func[*condition].pos;
                self.w.remark(|| "branch divergent".into());
                let taken = self.w.packets(*condition);
                let others = self.w.each_packet(|w, at| w.b.not(taken[at]));
                for (edge, lanes) in edges.iter().zip([taken, others]) {
                    let lanes =
                        self.w.each_packet(|w, at| w.b.binary(Binary::And, mask[at], lanes[at]));
                    // Lanes that go the other way will assign again before they get there, if they
                    // ever do. Letting them assign now saves a mask, such as that of a `break`.
                    let is_only_way = edges[0].block != edges[1].block && !self.is_back_edge(edge);
                    self.follow(edge, &lanes, if is_only_way { &mask } else { &lanes });
                }
            }
            Terminator::Branch(condition, edges) => {
                let condition = self.w.base(*condition);
                let sides = [(); 2].map(|()| self.w.b.func.add_block());
                self.w.b.branch(condition, sides[0], sides[1]);
                for ((edge, side), &next) in edges.iter().zip(sides).zip(&step.next) {
                    self.w.b.block = side;
                    self.follow(edge, &mask, &mask);
                    self.w.b.jump(self.starts[next]);
                }
                return;
            }
        }
        self.w.b.jump(self.starts[step.next[0]]);
    }

    fn is_back_edge(&self, edge: &Edge) -> bool {
        self.w.flow.index(edge.block) <= self.w.flow.index(self.w.block)
    }

    /// Records that `lanes` take `edge`. Those and perhaps more are `assigning` its arguments.
    fn follow(&mut self, edge: &Edge, lanes: &[Value], assigning: &[Value]) {
        let (func, shapes) = (self.w.func, self.w.shapes);
        if !self.arrived[edge.block].is_empty() {
            let earlier = self.w.read(&self.arrived[edge.block]);
            let all = self.w.each_packet(|w, at| w.b.binary(Binary::Or, earlier[at], lanes[at]));
            self.w.write(&self.arrived[edge.block], &all);
        }
        let is_back_edge = self.is_back_edge(edge);
        // All arguments are read first, since one may be the latest value of another's parameter.
        let passed: Vec<(Value, Packets)> = std::iter::zip(&func[edge.block].params, &edge.args)
            .filter(|&(_, &arg)| func[arg].op != Op::Undef)
            .map(|(&param, &arg)| match shapes.of(func, param).is_varying() {
                true => (param, self.w.packets(arg)),
                false => (param, smallvec![self.w.base(arg)]),
            })
            .collect();
        for (param, parts) in passed {
            if shapes.is_divergent_join(edge.block) || (is_back_edge && self.frozen[param]) {
                self.w.write_lanes(&self.params[param], assigning, &parts);
            } else {
                self.w.write(&self.params[param], &parts);
            }
        }
    }

    fn emit_repeat(&mut self, id: Loop, step: &Step) {
        let header = self.w.flow.loops[id].header;
        let live = self.w.read(&self.arrived[header]);
        let again = self.w.any(&live);
        self.w.b.branch(again, self.starts[self.w.linear.index(header)], self.starts[step.next[0]]);
    }
}

//! Emits packet code from analysed item code.
//!
//! An indexed value stays one scalar, its base, and becomes packets only where something needs its
//! lanes. A varying value becomes a packet for each packet of the gang.

mod access;
mod atomics;
mod broadcast;
mod checks;
mod control;
mod groups;
mod indexed;
mod lanes;
mod memory;
mod pieces;
mod route;
mod sub_group;
mod tables;
mod unshuffled;

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;
use gantry_ir::ssa::{Variable, Variables};
use gantry_ir::{Binary, Block, Builder, Cast, Edge, Function, Inst, Op, Target, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

pub(super) use access::{LINE_BYTES, Pattern, row_step};
pub(super) use pieces::PIECE_BYTES;

use super::analysis::Shapes;
use super::flow::Flow;
use super::linearize::Linear;
use super::shape::Shape;
use super::{Analysed, Gang, Remark};
use crate::Facts;

use crate::scalar::{Aliasing, Location};

/// What widening needs to know besides the function, and where it reports.
pub struct Context<'a> {
    pub facts: &'a Facts<'a>,
    pub target: Target,
    /// The offsets of the buffer arguments whose stores may bypass the caches.
    pub streamed: &'a [u32],
    /// Whether the launch has so many work-items that their data must come from memory.
    pub outgrows_caches: bool,
    pub remarks: Option<&'a mut Vec<Remark>>,
}

/// A value for each packet of the gang.
type Packets = SmallVec<[Value; 4]>;

/// A variable for each packet of the gang, or one for a base.
type Cells = SmallVec<[Variable; 4]>;

/// The lanes that run the current block.
#[derive(Clone, Default)]
struct Mask {
    packets: Packets,
    /// Whether every lane is known to be on.
    full: bool,
}

struct Widener<'a, 'c> {
    func: &'a Function,
    flow: &'a Flow,
    aliasing: Aliasing,
    shapes: &'a Shapes,
    linear: &'a Linear,
    gang: Gang,
    context: &'a mut Context<'c>,
    b: Builder<'a>,
    variables: Variables,
    /// The base of each indexed value, and the packets of each varying one.
    values: SecondaryMap<Value, Packets>,
    /// For values used after their divergent loop: each lane's latest.
    latest: FxHashMap<Value, Cells>,
    /// The offsets of the buffer arguments that `func` stores to.
    written: OnceCell<FxHashSet<u32>>,
    /// Every object that `func` may write, if those can be told.
    all_writes: OnceCell<Option<Vec<Location>>>,
    /// For each packet of a load that was shuffled out of whole registers, how.
    routed: FxHashMap<(Value, usize), unshuffled::Routed>,
    /// The block of `func` being emitted.
    block: Block,
    mask: Mask,
}

pub fn widen(source: &Analysed, context: &mut Context) -> Function {
    let &Analysed { func, flow, gang, ref shapes } = source;
    let mut output = Function::new(func.name.clone(), &func.param_types(), Type::VOID);
    let linear = Linear::new(func, flow, shapes);
    let mut values = SecondaryMap::with_capacity(func.insts.len());
    for (&param, &base) in func.params().iter().zip(output.params()) {
        values[param] = smallvec![base];
    }
    let mut widener = Widener {
        func,
        flow,
        aliasing: Aliasing::new(func, &flow.cfg, context.facts),
        shapes,
        linear: &linear,
        gang,
        context,
        b: Builder::new(&mut output, Function::ENTRY),
        variables: Variables::default(),
        values,
        latest: FxHashMap::default(),
        routed: FxHashMap::default(),
        written: OnceCell::new(),
        all_writes: OnceCell::new(),
        block: Function::ENTRY,
        mask: Mask::default(),
    };
    control::emit_steps(&mut widener);
    widener.variables.finish(&mut output);
    output
}

impl Widener<'_, '_> {
    fn shape(&self, value: Value) -> Shape {
        self.shapes.at(self.func, self.flow, value, self.block)
    }

    fn lanes(&self) -> usize {
        self.gang.packet_lanes()
    }

    fn packet_type(&self, lane: Type) -> Type {
        lane.with_lanes(self.lanes() as u8)
    }

    fn each_packet(&mut self, mut make: impl FnMut(&mut Self, usize) -> Value) -> Packets {
        (0..self.gang.packet_count()).map(|packet| make(self, packet)).collect()
    }

    fn repeated(&self, packet: Value) -> Packets {
        smallvec![packet; self.gang.packet_count()]
    }

    fn splat(&mut self, scalar: Value) -> Value {
        let ty = self.packet_type(self.b.ty(scalar));
        match self.b.func[scalar].op {
            Op::Const(bits) => self.b.func.constant(ty, bits),
            Op::Undef => self.b.func.undef(ty),
            _ => self.b.push(Op::Splat, ty, &[scalar]),
        }
    }

    /// What lane 0 holds of a value that is indexed here.
    fn base(&mut self, value: Value) -> Value {
        let Inst { op, ty, .. } = self.func[value];
        match self.shapes.of(self.func, value).constant_base(ty) {
            Some(bits) => self.b.func.constant(ty, bits),
            None if op == Op::Undef => self.b.func.undef(ty),
            None => self.values[value][0],
        }
    }

    /// Every lane of `value`, as the current block sees it.
    fn packets(&mut self, value: Value) -> Packets {
        if self.shapes.divergent_loops_left(self.flow, value, self.block).next().is_some() {
            return self.read(&self.latest[&value].clone());
        }
        let Some(offsets) = self.shapes.of(self.func, value).offsets() else {
            return self.values[value].clone();
        };
        let base = self.base(value);
        self.spread(base, &self.shapes.table.list(offsets).clone())
    }

    /// The lanes of `value` that are on, and `absent` in the others.
    fn active_or(&mut self, value: Value, absent: u64) -> Packets {
        let packets = self.packets(value);
        let absent = self.b.func.constant(self.b.ty(packets[0]), absent);
        self.each_packet(|this, at| this.b.select(this.mask.packets[at], packets[at], absent))
    }

    /// A scalar plus an offset for each lane of the gang.
    fn spread(&mut self, base: Value, offsets: &[i64]) -> Packets {
        let (ty, known) = (self.packet_type(self.b.ty(base)), self.b.func.as_const(base));
        let splat = self.splat(base);
        let packet = |offsets: &[i64]| {
            if offsets.iter().all(|&offset| offset == 0) {
                return splat;
            }
            let lanes: SmallVec<[u64; 16]> = offsets
                .iter()
                .map(|&offset| known.unwrap_or(0).wrapping_add_signed(offset))
                .collect();
            let lanes = self.b.func.constant_lanes(ty, &lanes);
            if known.is_some() { lanes } else { self.b.binary(Binary::Add, splat, lanes) }
        };
        offsets.chunks(ty.lanes.into()).map(packet).collect()
    }

    fn declare(&mut self, lane: Type) -> Cells {
        let ty = self.packet_type(lane);
        (0..self.gang.packet_count()).map(|_| self.variables.declare(ty)).collect()
    }

    fn read(&mut self, cells: &[Variable]) -> Packets {
        cells.iter().map(|&cell| self.variables.read(self.b.func, self.b.block, cell)).collect()
    }

    fn write(&mut self, cells: &[Variable], values: &[Value]) {
        for (&cell, &value) in cells.iter().zip(values) {
            self.variables.write(self.b.block, cell, value);
        }
    }

    /// Writes only the lanes in `mask`.
    fn write_lanes(&mut self, cells: &[Variable], mask: &[Value], values: &[Value]) {
        let old = self.read(cells);
        let blended = self.each_packet(|this, at| this.b.select(mask[at], values[at], old[at]));
        self.write(cells, &blended);
    }

    /// Whether any lane of the gang is true, as a scalar.
    fn any(&mut self, mask: &[Value]) -> Value {
        let either = self.fold(Binary::Or, mask);
        self.b.push(Op::AnyLane, Type::BOOL, &[either])
    }

    /// Combines packets lane by lane, as a balanced tree.
    fn fold(&mut self, op: Binary, packets: &[Value]) -> Value {
        match packets {
            &[only] => only,
            _ => {
                let (left, right) = packets.split_at(packets.len() / 2);
                let (left, right) = (self.fold(op, left), self.fold(op, right));
                self.b.binary(op, left, right)
            }
        }
    }

    /// Runs `rare`, out of line, if the scalar `condition` holds, and otherwise `usual`.
    fn either(
        &mut self,
        condition: Value,
        rare: impl FnOnce(&mut Self) -> Vec<Value>,
        usual: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let [usual_block, rare_block, join] = [(); 3].map(|()| self.b.func.add_block());
        self.b.func[rare_block].cold = true;
        self.b.branch(condition, rare_block, usual_block);
        self.b.block = usual_block;
        let results = usual(self);
        self.b.jump(Edge::new(join, &results));
        self.b.block = rare_block;
        let results = rare(self);
        self.b.jump(Edge::new(join, &results));
        self.b.block = join;
        results.iter().map(|&result| self.b.func.add_param(join, self.b.ty(result))).collect()
    }

    fn remark(&mut self, text: impl FnOnce() -> String) {
        if let Some(remarks) = &mut self.context.remarks {
            remarks.push(Remark { pos: self.b.pos, text: text() });
        }
    }

    /// Records a value's base or packets.
    fn define(&mut self, value: Value, parts: Packets) {
        self.values[value] = parts;
        if let Some(cells) = self.latest.get(&value).cloned() {
            let (mask, packets) = (self.mask.packets.clone(), self.packets(value));
            self.write_lanes(&cells, &mask, &packets);
        }
    }

    fn emit_insts(&mut self) {
        let func = self.func;
        let groups = groups::find(self);
        for &value in &func[self.block].insts {
            let inst = &func[value];
            self.b.pos = inst.pos;
            match inst.op {
                Op::Load(_) | Op::Store(_) => match groups.get(&value) {
                    Some(members) if members.is_empty() => {}
                    Some(members) => self.emit_accesses(members),
                    None => self.emit_accesses(&[value]),
                },
                Op::Atomic(..) => self.emit_atomic(value),
                Op::Printf | Op::CallHost => self.emit_per_lane(value),
                Op::Check(_) => self.emit_check(value),
                Op::SubGroup(op) => self.emit_sub_group(value, op),
                Op::Clock => {
                    let now = self.b.push(Op::Clock, inst.ty, &[]);
                    let now = self.splat(now);
                    self.define(value, self.repeated(now));
                }
                Op::Fence => _ = self.b.push(Op::Fence, Type::VOID, &[]),
                // A barrier is left only where the gang is the whole group, in lock step.
                Op::Barrier => self.remark(|| "saves 0 values per work-item".into()),
                _ => {
                    let parts = self.arithmetic(value);
                    self.define(value, parts);
                }
            }
        }
    }

    fn arithmetic(&mut self, value: Value) -> Packets {
        let inst = &self.func[value];
        let shape = self.shapes.of(self.func, value);
        if shape.constant_base(inst.ty).is_some() {
            return Packets::new();
        }
        if !shape.is_varying() {
            return smallvec![self.scalar(inst)];
        }
        let args: SmallVec<[Packets; 3]> = inst.args.iter().map(|&arg| self.packets(arg)).collect();
        self.each_packet(|this, packet| {
            let mut args = args.iter().map(|parts| parts[packet]).collect::<gantry_ir::Args>();
            let op = match inst.op {
                Op::PtrAdd | Op::PtrNear => {
                    args[1] = this.b.cast(Cast::Sext, Type::I64, args[1]);
                    Op::Binary(Binary::Add)
                }
                op => op,
            };
            let ty = this.packet_type(inst.ty);
            this.b.func.append(this.b.block, Inst { op, ty, args, ..*inst })
        })
    }

    /// The base of an indexed result.
    fn scalar(&mut self, inst: &Inst) -> Value {
        // A select on a known condition ignores its other arm, which may have no base.
        if inst.op == Op::Select
            && let Some(condition) = self.shape(inst.args[0]).constant_base(Type::BOOL)
        {
            return self.base(inst.args[2 - condition as usize]);
        }
        let args = inst.args.iter().map(|&arg| self.base(arg)).collect();
        // Lane 0 may be off, and then nothing is promised about what it computes.
        let flags = inst.flags & gantry_ir::Flags::RELAXED;
        self.b.func.append(self.b.block, Inst { args, flags, ..*inst })
    }
}

//! Broadcasts a loaded value by loading one element again.
//!
//! Kernels for GPUs load a row with a sub-group and pass its elements round, to spare memory. Here
//! the element is in the nearest cache, arithmetic takes it straight from there, and the row then
//! needs neither a shuffle nor a register.

use gantry_ir::{Binary, Mem, Op, Type, Value};

use super::{Packets, Widener};
use crate::scalar::{Effect, Location};

/// The most objects whose writes are told apart.
const MAX_WRITTEN_OBJECTS: usize = 32;
/// The furthest that lanes may be from the gang's first, so that offsets stay small.
const MAX_SPAN_BYTES: u64 = 1 << 24;

impl Widener<'_, '_> {
    /// The packets of a shuffle of `value` by `index`, if that is such a broadcast.
    pub(super) fn load_again(&mut self, value: Value, index: Value) -> Option<Packets> {
        let (load, size) = (&self.func[value], self.sub_group_size());
        let Op::Load(mem) = load.op else { return None };
        let is_broadcast = self.mask.full && size >= self.lanes() && self.shape(index).is_uniform();
        let (address, table) = (load.args[0], &self.shapes.table);
        let offsets = self.shape(address).offsets().filter(|_| is_broadcast)?;
        let (lanes, stride) = (table.list(offsets), table.list(offsets)[1]);
        let is_regular = table.span(offsets) <= MAX_SPAN_BYTES
            && lanes.chunks(size).all(|own| own.windows(2).all(|pair| pair[1] - pair[0] == stride));
        if !is_regular || !self.is_unchanged(value) {
            return None;
        }
        self.remark(|| "shuffle from memory".into());
        let index = self.base(index);
        let lane = self.b.binary_imm(Binary::And, index, size as i64 - 1);
        let bytes = self.b.binary_imm(Binary::Mul, lane, stride);
        let element = self.base_plus(address, bytes);
        Some(self.each_packet(|this, at| {
            let first = lanes[at * this.lanes() / size * size] as i32;
            let scalar = this.b.load(load.ty, Mem { offset: mem.offset + first, ..mem }, element);
            this.splat(scalar)
        }))
    }

    /// The base of an indexed address, moved by an `i32` of bytes.
    fn base_plus(&mut self, address: Value, bytes: Value) -> Value {
        let inst = &self.func[address];
        if inst.op == Op::PtrNear {
            let [root, offset] = [0, 1].map(|at| self.base(inst.args[at]));
            let offset = self.b.binary(Binary::Add, offset, bytes);
            return self.b.push(Op::PtrNear, Type::PTR, &[root, offset]);
        }
        let (base, bytes) = (self.base(address), self.b.resize(Type::I64, true, bytes));
        self.b.ptr_add(base, bytes)
    }

    /// Whether nothing in the function can change what a load reads.
    fn is_unchanged(&self, load: Value) -> bool {
        let Effect::Reads(read) = self.aliasing.effect(self.func, load) else { return false };
        let writes = self.all_writes.get_or_init(|| self.find_writes());
        writes
            .as_ref()
            .is_some_and(|all| !all.iter().any(|&it| self.aliasing.may_overlap(it, read)))
    }

    /// `None` if the function may write anything, or see what other threads write.
    fn find_writes(&self) -> Option<Vec<Location>> {
        let mut writes = Vec::new();
        for (_, value, op) in self.flow.insts(self.func) {
            match self.aliasing.effect(self.func, value) {
                Effect::Writes(write) if !writes.contains(&Location { span: None, ..write }) => {
                    (writes.len() < MAX_WRITTEN_OBJECTS).then_some(())?;
                    writes.push(Location { span: None, ..write });
                }
                Effect::Clobbers if op != Op::Barrier && !op.is_sub_group() => return None,
                _ => {}
            }
        }
        Some(writes)
    }
}

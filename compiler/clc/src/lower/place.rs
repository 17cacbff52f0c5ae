//! Where lvalues live, and reading and writing them.

use gantry_ir::ssa::Variable;
use gantry_ir::{
    self as ir, Binary, Compare, Flags, GlobalId, Mem, Op, Slot, SlotData, Space, Value,
};
use smallvec::SmallVec;

use super::{Lanes, Lowerer, lane_type};
use crate::tree::{ExprId, ExprKind, Swizzle, VarId};
use crate::types::{Qualifiers, Type};

/// In a [`Place`], a lane that does not exist: it reads as zero and ignores writes.
const PADDING: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Value,
    pub offset: i64,
    pub space: Space,
    /// What the source promises of `base`.
    pub align: u32,
    pub volatile: bool,
}

impl Address {
    pub fn new(base: Value, space: Space, align: u32) -> Self {
        Self { base, offset: 0, space, align, volatile: false }
    }

    pub fn at(self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes as i64), ..self }
    }
}

/// A variable's home.
#[derive(Clone)]
pub enum Storage {
    Registers(SmallVec<[Variable; 4]>),
    Slot(Slot),
    /// Memory whose address the entry block has.
    Given(Address),
}

enum Base {
    Registers(SmallVec<[Variable; 4]>),
    Memory(Address),
}

/// A scalar or a vector.
pub struct Place {
    base: Base,
    lane_type: ir::Type,
    /// Lanes of the base.
    lanes: Swizzle,
    /// An index that chooses one of `lanes`.
    choice: Option<Value>,
}

impl Place {
    fn new(base: Base, ty: Type) -> Self {
        Self { base, lane_type: lane_type(ty), lanes: (0..ty.lanes()).collect(), choice: None }
    }

    pub fn in_memory(address: Address, ty: Type) -> Self {
        Self::new(Base::Memory(address), ty)
    }
}

impl Lowerer<'_, '_> {
    fn storage(&mut self, var: VarId) -> Storage {
        let (variable, types) = (&self.program.variables[var], &self.program.types);
        let ty = variable.ty;
        let storage = self.storage.entry(var).or_insert_with(|| {
            if ty.is_aggregate() || variable.address_taken {
                let data = SlotData { size: types.size(ty).max(1), align: variable.align };
                let slot = self.func.slots.push(data);
                if let Some(positions) = &self.positions {
                    self.func.slot_names[slot] = positions.spelling(variable.name);
                }
                Storage::Slot(slot)
            } else {
                Storage::Registers(
                    (0..ty.lanes()).map(|_| self.variables.declare(lane_type(ty))).collect(),
                )
            }
        });
        storage.clone()
    }

    pub(super) fn global_address(&mut self, id: GlobalId) -> Address {
        let global = &self.program.globals[id];
        Address::new(self.emit(Op::GlobalAddr(id), ir::Type::PTR, &[]), global.space, global.align)
    }

    fn slot_address(&mut self, slot: Slot) -> Address {
        Address::new(
            self.emit(Op::SlotAddr(slot), ir::Type::PTR, &[]),
            Space::Private,
            self.func.slots[slot].align,
        )
    }

    pub(super) fn new_slot(&mut self, size: u64, align: u32) -> Address {
        let slot = self.func.slots.push(SlotData { size: size.max(1), align });
        self.slot_address(slot)
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Address {
        self.new_slot(self.program.types.size(ty), self.program.types.align(ty))
    }

    /// The global that stands for a variable: its own, or that of an initial value that it keeps.
    pub(super) fn shared_storage(&self, var: VarId) -> Option<GlobalId> {
        let variable = &self.program.variables[var];
        variable.global.or(variable.initial.filter(|_| variable.is_only_read()))
    }

    fn variable_base(&mut self, var: VarId) -> Base {
        if let Some(global) = self.shared_storage(var) {
            let volatile = self.program.variables[var].ty.qualifiers.contains(Qualifiers::VOLATILE);
            return Base::Memory(Address { volatile, ..self.global_address(global) });
        }
        match self.storage(var) {
            Storage::Registers(registers) => Base::Registers(registers),
            Storage::Slot(slot) => Base::Memory(self.slot_address(slot)),
            Storage::Given(address) => Base::Memory(address),
        }
    }

    pub(super) fn variable_place(&mut self, var: VarId) -> Place {
        Place::new(self.variable_base(var), self.program.variables[var].ty)
    }

    pub(super) fn variable_address(&mut self, var: VarId) -> Address {
        match self.variable_base(var) {
            Base::Memory(address) => address,
            Base::Registers(_) => {
                unreachable!("the checker marks variables whose address is needed")
            }
        }
    }

    /// Forgets a variable's value, so that no loop has to carry it.
    pub(super) fn start_lifetime(&mut self, var: VarId) {
        if let Storage::Registers(registers) = self.storage(var) {
            let undefined = self.func.undef(self.variables.ty(registers[0]));
            registers.iter().for_each(|&it| self.variables.write(self.block, it, undefined));
        }
    }

    /// The address of an lvalue that is in memory, or of any struct.
    pub(super) fn address(&mut self, expr: ExprId) -> Address {
        let (ty, types) = (self.ty(expr), &self.program.types);
        let mut address = self.nested(|this| match this.program[expr].kind {
            ExprKind::Var(var) => this.variable_address(var),
            ExprKind::Literal(var, initialization) => {
                this.statement(initialization);
                this.variable_address(var)
            }
            ExprKind::Deref(pointer) => Address::new(
                this.scalar(pointer),
                ty.space.unwrap_or(Space::Generic),
                types.align(ty),
            ),
            ExprKind::Member(whole, offset) => this.address(whole).at(offset),
            ExprKind::Item(array, index) => {
                let (array, index) = (this.address(array), this.scalar(index));
                this.indexed(array, index, types.size(ty))
            }
            _ => this.aggregate(expr),
        });
        // No other thread can see private memory.
        address.volatile |=
            ty.qualifiers.contains(Qualifiers::VOLATILE) && address.space != Space::Private;
        address
    }

    pub(super) fn indexed(&mut self, address: Address, index: Value, stride: u64) -> Address {
        if let Some(index) = self.func.as_const(index) {
            return address.at(index.wrapping_mul(stride));
        }
        let size = self.int(ir::Type::I64, stride as i64);
        let bytes = match stride {
            1 => index,
            _ => self.emit_with(
                Op::Binary(Binary::Mul),
                ir::Type::I64,
                &[index, size],
                Flags::NO_SIGNED_WRAP,
            ),
        };
        let base = self.emit(Op::PtrAdd, ir::Type::PTR, &[address.base, bytes]);
        Address { base, align: address.align.min(1 << stride.trailing_zeros().min(16)), ..address }
    }

    pub(super) fn pointer(&mut self, address: Address) -> Value {
        if address.offset == 0 {
            return address.base;
        }
        let offset = self.int(ir::Type::I64, address.offset);
        self.emit(Op::PtrAdd, ir::Type::PTR, &[address.base, offset])
    }

    pub(super) fn place(&mut self, expr: ExprId) -> Place {
        let place = self.nested(|this| match this.program[expr].kind {
            ExprKind::Var(var) => this.variable_place(var),
            ExprKind::Literal(var, initialization) => {
                this.statement(initialization);
                this.variable_place(var)
            }
            ExprKind::Swizzle(vector, swizzle) => {
                let whole = this.place(vector);
                let lane =
                    |&index: &u8| *whole.lanes.lanes().get(usize::from(index)).unwrap_or(&PADDING);
                Place { lanes: swizzle.lanes().iter().map(lane).collect(), ..whole }
            }
            ExprKind::Lane(vector, index) => {
                let (whole, index) = (this.place(vector), this.scalar(index));
                this.chosen_lane(whole, index, this.ty(expr))
            }
            _ => Place::in_memory(this.address(expr), this.ty(expr)),
        });
        if matches!(place.base, Base::Memory(_)) {
            self.locate(expr);
        }
        place
    }

    fn chosen_lane(&mut self, whole: Place, index: Value, ty: Type) -> Place {
        let count = whole.lanes.lanes().len();
        match whole.base {
            Base::Memory(address) if count != 3 && whole.lanes == (0..count as u8).collect() => {
                let index = self.op_imm(Binary::And, index, count as i64 - 1);
                Place::in_memory(self.indexed(address, index, whole.lane_type.bytes().into()), ty)
            }
            _ => Place { choice: Some(index), ..whole },
        }
    }

    /// The operand and the details of an access to a scalar.
    fn access(&mut self, address: Address, ty: ir::Type) -> (Value, Mem) {
        let aligned = address.align >= ty.bytes() && address.offset % i64::from(ty.bytes()) == 0;
        let mem = Mem { aligned, volatile: address.volatile, ..Mem::new(address.space) };
        match address.offset.unsigned_abs() < Op::NEAR_SLACK_BYTES as u64 {
            true => (address.base, mem.at(address.offset as i32)),
            false => (self.pointer(address), mem),
        }
    }

    pub(super) fn load(&mut self, address: Address, ty: ir::Type) -> Value {
        let (pointer, mem) = self.access(address, ty);
        let mask = self.int(ir::Type::BOOL, 1);
        self.emit(Op::Load(mem), ty, &[pointer, mask])
    }

    pub(super) fn store(&mut self, address: Address, value: Value) {
        let (pointer, mem) = self.access(address, self.func.ty(value));
        let mask = self.int(ir::Type::BOOL, 1);
        self.emit(Op::Store(mem), ir::Type::VOID, &[pointer, value, mask]);
    }

    fn read_lane(&mut self, place: &Place, lane: u8) -> Value {
        let ty = place.lane_type;
        match &place.base {
            _ if lane == PADDING => self.int(ty, 0),
            Base::Registers(registers) => {
                self.variables.read(&mut self.func, self.block, registers[usize::from(lane)])
            }
            Base::Memory(address) => {
                self.load(address.at(u64::from(ty.bytes()) * u64::from(lane)), ty)
            }
        }
    }

    fn write_lane(&mut self, place: &Place, lane: u8, value: Value) {
        match &place.base {
            _ if lane == PADDING => {}
            Base::Registers(registers) => {
                self.variables.write(self.block, registers[usize::from(lane)], value)
            }
            Base::Memory(address) => {
                self.store(address.at(u64::from(place.lane_type.bytes()) * u64::from(lane)), value)
            }
        }
    }

    /// The lane at an index that is known only at run time.
    pub(super) fn choose(&mut self, lanes: &[Value], index: Value) -> Value {
        let index = self.resize(ir::Type::I32, false, index);
        (1..).zip(&lanes[1..]).fold(lanes[0], |chosen, (position, &lane)| {
            let is_here = self.compare_imm(Compare::Eq, index, position);
            self.select(is_here, lane, chosen)
        })
    }

    pub(super) fn read(&mut self, place: &Place) -> Lanes {
        let lanes: Lanes =
            place.lanes.lanes().iter().map(|&lane| self.read_lane(place, lane)).collect();
        match place.choice {
            Some(index) => Lanes::from_slice(&[self.choose(&lanes, index)]),
            None => lanes,
        }
    }

    pub(super) fn write(&mut self, place: &Place, values: &[Value]) {
        let lanes = place.lanes.lanes();
        let Some(index) = place.choice else {
            return lanes
                .iter()
                .zip(values)
                .for_each(|(&lane, &value)| self.write_lane(place, lane, value));
        };
        let index = self.resize(ir::Type::I32, false, index);
        if let Base::Memory(address) = place.base {
            // Another work-item may own the other lanes. Padding is the fourth lane's memory.
            let positions = lanes.iter().map(|&lane| if lane == PADDING { 3 } else { lane.into() });
            let positions: Lanes = positions.map(|it| self.int(ir::Type::I64, it)).collect();
            let position = self.choose(&positions, index);
            let address = self.indexed(address, position, place.lane_type.bytes().into());
            return self.store(address, values[0]);
        }
        for (position, &lane) in (0..).zip(lanes) {
            let (is_here, old) =
                (self.compare_imm(Compare::Eq, index, position), self.read_lane(place, lane));
            let new = self.select(is_here, values[0], old);
            self.write_lane(place, lane, new);
        }
    }
}

//! Private variables, addresses, loads, stores and copies.

use gantry_ir::{self as ir, Binary, Cast, Compare, Edge, Mem, SlotData, Space};
use spirv::{MemoryAccess, Op};

use crate::binary::Operands;
use crate::reader::{Head, Leaves, Reader, Value};
use crate::types::Kind;
use crate::{Id, Result};

/// A longer copy is a loop.
const MOST_PIECES: u64 = 128;

#[derive(Clone, Copy)]
pub struct Place {
    pub address: ir::Value,
    space: Space,
    align: u32,
    volatile: bool,
}

impl Place {
    pub fn new(address: ir::Value, space: Space, align: u32) -> Self {
        Self { address, space, align, volatile: false }
    }

    /// This place as the next memory operand, if there is one, describes it.
    fn described(mut self, operands: &mut Operands<'_>) -> Result<Self> {
        let access = MemoryAccess::from_bits_retain(operands.optional().unwrap_or(0));
        self.volatile = access.contains(MemoryAccess::VOLATILE);
        if access.contains(MemoryAccess::ALIGNED) {
            self.align = 1 << operands.word()?.max(1).trailing_zeros();
        }
        Ok(self)
    }

    fn access(self, ty: ir::Type, offset: u64) -> Mem {
        let aligned = self.align >= ty.bytes() && offset.is_multiple_of(ty.bytes().into());
        Mem { aligned, volatile: self.volatile, ..Mem::new(self.space).at(offset as i32) }
    }
}

/// A condition is a byte in memory and between functions.
pub fn stored_type(ty: ir::Type) -> ir::Type {
    if ty.is_bool() { ir::Type::I8 } else { ty }
}

impl Reader<'_> {
    pub fn memory(&mut self, head: Head, mut operands: Operands<'_>) -> Result<Option<Leaves>> {
        let only = match head.op {
            Op::Load => {
                let pointer = operands.word()?;
                if let Some(&(_, input)) = self.inputs.get(&pointer) {
                    return self.input(head.ty, input).map(Some);
                }
                let pointer = self.value(pointer)?;
                let place = self.place(&pointer)?.0.described(&mut operands)?;
                return self.load(place, head.ty).map(Some);
            }
            Op::Variable => self.private_variable(head, operands)?,
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(false, operands)?,
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => self.access_chain(true, operands)?,
            Op::PtrDiff => {
                let (x, y) = (self.operand(&mut operands)?, self.operand(&mut operands)?);
                let (size, ty) = (self.ty(self.target(x.ty)?.1)?.size, self.lane_type(head.ty)?);
                let mut builder = self.builder();
                let bytes = builder.binary(Binary::Sub, x.scalar()?, y.scalar()?);
                let items = builder.binary_imm(Binary::DivS, bytes, size as i64);
                builder.resize(ty, true, items)
            }
            Op::SizeOf => {
                let (pointer, ty) = (self.operand(&mut operands)?, self.lane_type(head.ty)?);
                let size = self.ty(self.target(pointer.ty)?.1)?.size;
                self.func.constant(ty, size)
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![only]))
    }

    fn private_variable(&mut self, head: Head, mut operands: Operands<'_>) -> Result<ir::Value> {
        let ((space, ty), _class) = (self.target(head.ty)?, operands.word()?);
        ensure!(space == Space::Private, "a variable in a function must have the class Function");
        let place = self.slot(self.ty(ty)?.size, self.alignment(head.id, ty)?);
        if let ir::Op::SlotAddr(slot) = self.func[place.address].op {
            self.func.slot_names[slot] = self.names.get(&head.id).map(|name| name.as_str().into());
        }
        if let Some(initial) = operands.optional() {
            let initial = self.value(initial)?;
            self.store(place, ty, &initial.leaves)?;
        }
        Ok(place.address)
    }

    pub fn slot(&mut self, size: u64, align: u32) -> Place {
        let slot = self.func.slots.push(SlotData { size, align });
        let address = self.builder().push(ir::Op::SlotAddr(slot), ir::Type::PTR, &[]);
        Place::new(address, Space::Private, align)
    }

    pub fn temporary(&mut self, ty: Id) -> Result<Place> {
        let ty = self.ty(ty)?;
        Ok(self.slot(ty.size, ty.align))
    }

    /// Where a pointer points, and to what type.
    pub fn place(&self, pointer: &Value) -> Result<(Place, Id)> {
        let (space, ty) = self.target(pointer.ty)?;
        // Any pointer might come from a member of a packed struct.
        let align = if self.has_packed_types { 1 } else { self.ty(ty)?.align };
        Ok((Place::new(pointer.scalar()?, space, align), ty))
    }

    /// With `has_element`, the first index steps over whole objects.
    fn access_chain(&mut self, has_element: bool, mut operands: Operands<'_>) -> Result<ir::Value> {
        let base = self.operand(&mut operands)?;
        let (mut address, mut ty) = (base.scalar()?, self.target(base.ty)?.1);
        if has_element {
            address = self.step(address, ty, operands.word()?)?;
        }
        for &index in operands.0 {
            if let Kind::Vector(item, _) | Kind::Array(item, _) = self.ty(ty)?.kind {
                (address, ty) = (self.step(address, item, index)?, item);
            } else {
                let member = self.member(ty, self.number(index)?)?;
                let offset = self.long(member.offset);
                (address, ty) = (self.builder().ptr_add(address, offset), member.ty);
            }
        }
        Ok(address)
    }

    fn step(&mut self, address: ir::Value, item: Id, index: Id) -> Result<ir::Value> {
        let (index, size) = (self.value(index)?.scalar()?, self.ty(item)?.size);
        let mut builder = self.builder();
        let index = builder.resize(ir::Type::I64, true, index);
        let bytes = builder.binary_imm(Binary::Mul, index, size as i64);
        Ok(builder.ptr_add(address, bytes))
    }

    /// A leaf as memory holds it.
    pub fn stored(&mut self, leaf: ir::Value) -> ir::Value {
        let ty = stored_type(self.func.ty(leaf));
        self.builder().cast(Cast::Zext, ty, leaf)
    }

    /// A leaf of this type, from what memory held.
    pub fn restored(&mut self, ty: ir::Type, stored: ir::Value) -> ir::Value {
        if ty.is_bool() { self.builder().compare_imm(Compare::Ne, stored, 0) } else { stored }
    }

    pub fn load(&mut self, place: Place, ty: Id) -> Result<Leaves> {
        let leaves = self.leaves(ty)?.into_iter().map(|leaf| {
            let (ty, access) = (stored_type(leaf.ty), place.access(leaf.ty, leaf.offset));
            let stored = self.builder().load(ty, access, place.address);
            self.restored(leaf.ty, stored)
        });
        Ok(leaves.collect())
    }

    pub fn store(&mut self, place: Place, ty: Id, leaves: &[ir::Value]) -> Result {
        ensure!(place.space != Space::Constant, "constant memory cannot be written");
        self.check(ty, leaves)?;
        for (leaf, &value) in self.leaves(ty)?.iter().zip(leaves) {
            let stored = self.stored(value);
            self.builder().store(place.access(leaf.ty, leaf.offset), place.address, stored);
        }
        Ok(())
    }

    pub fn store_instruction(&mut self, mut operands: Operands<'_>) -> Result {
        let (pointer, value) = (self.operand(&mut operands)?, self.operand(&mut operands)?);
        let (place, ty) = self.place(&pointer)?;
        self.store(place.described(&mut operands)?, ty, &value.leaves)
    }

    pub fn copy_instruction(&mut self, op: Op, mut operands: Operands<'_>) -> Result {
        let (to, from) = (self.operand(&mut operands)?, self.operand(&mut operands)?);
        let ((to, ty), (from, _)) = (self.place(&to)?, self.place(&from)?);
        ensure!(to.space != Space::Constant, "constant memory cannot be written");
        let bytes = match op {
            Op::CopyMemory => self.long(self.ty(ty)?.size),
            _ => self.operand(&mut operands)?.scalar()?,
        };
        // A lone memory operand describes both places.
        let mut first = operands;
        let to = to.described(&mut operands)?;
        let from =
            from.described(if operands.0.is_empty() { &mut first } else { &mut operands })?;
        self.copy(to, from, bytes)
    }

    /// The address of a new copy of an object.
    pub fn private_copy(&mut self, from: Place, ty: Id) -> Result<ir::Value> {
        let (copy, bytes) = (self.temporary(ty)?, self.long(self.ty(ty)?.size));
        self.copy(copy, from, bytes)?;
        Ok(copy.address)
    }

    fn copy(&mut self, to: Place, from: Place, bytes: ir::Value) -> Result {
        let known = self.func.as_const(bytes);
        let divisor = known.map_or(1, |bytes| 1 << bytes.trailing_zeros().min(3));
        let piece = ir::Type::int(to.align.min(from.align).min(divisor));
        let step = u64::from(piece.bytes());
        let Some(bytes) = known.filter(|bytes| bytes / step <= MOST_PIECES) else {
            self.copy_in_loop(to, from, bytes, piece);
            return Ok(());
        };
        for offset in (0..bytes).step_by(step as usize) {
            let value = self.builder().load(piece, from.access(piece, offset), from.address);
            self.builder().store(to.access(piece, offset), to.address, value);
        }
        self.spend(bytes / step)
    }

    fn copy_in_loop(&mut self, to: Place, from: Place, bytes: ir::Value, piece: ir::Type) {
        let [header, body, done] = [(); 3].map(|()| self.func.add_block());
        let (offset, zero) = (self.func.add_param(header, ir::Type::I64), self.long(0));
        let mut builder = self.builder();
        let bytes = builder.resize(ir::Type::I64, false, bytes);
        builder.jump(Edge::new(header, &[zero]));

        builder.block = header;
        let has_more = builder.compare(Compare::LtU, offset, bytes);
        builder.branch(has_more, body, done);

        builder.block = body;
        let [source, target] = [from, to].map(|place| builder.ptr_add(place.address, offset));
        let value = builder.load(piece, from.access(piece, 0), source);
        builder.store(to.access(piece, 0), target, value);
        let next = builder.binary_imm(Binary::Add, offset, piece.bytes().into());
        builder.jump(Edge::new(header, &[next]));
        self.block = done;
    }
}

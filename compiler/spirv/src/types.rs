//! Types, laid out as OpenCL C lays them out.

use std::rc::Rc;

use gantry_ir::{self as ir, Access, ImageType, Space};
use spirv::{Decoration, Op, StorageClass};

use crate::binary::Operands;
use crate::reader::Reader;
use crate::{Id, Result};

/// The nesting that SPIR-V's universal limits allow. It bounds every recursion over a type.
const MOST_DEPTH: u32 = 255;
const MOST_BYTES: u64 = 1 << 32;
/// The most parts in a composite that is handled as a value, and not through a pointer.
const MOST_PARTS: u64 = 1 << 16;

#[derive(Clone)]
pub enum Kind {
    Void,
    /// A function, or a struct without a body.
    Opaque,
    /// A condition, an integer, a `float` or a `double`.
    Scalar(ir::Type),
    Half,
    Pointer(Space, Id),
    Vector(Id, u64),
    Array(Id, u64),
    /// A sampled image is one too, of an image and a sampler.
    Struct(Rc<[Member]>),
    Image(ImageType, Access),
    Sampler,
    Event,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub ty: Id,
    pub offset: u64,
    pub first_leaf: u64,
}

#[derive(Clone)]
pub struct Type {
    pub kind: Kind,
    pub size: u64,
    pub align: u32,
    pub leaves: u64,
    /// The nodes in its tree.
    parts: u64,
    depth: u32,
}

/// A scalar within a value.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub ty: ir::Type,
    pub offset: u64,
}

impl Kind {
    /// The IR's type for what is a single value.
    pub fn scalar(&self) -> Option<ir::Type> {
        match *self {
            Self::Scalar(ty) => Some(ty),
            Self::Half => Some(ir::Type::I16),
            Self::Sampler => Some(ir::Type::I32),
            Self::Pointer(..) | Self::Image(..) | Self::Event => Some(ir::Type::I64),
            _ => None,
        }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_))
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        let bytes = kind.scalar().map_or(0, ir::Type::bytes);
        let (size, leaves) = (bytes.into(), (bytes > 0).into());
        Self { kind, size, align: bytes.max(1), leaves, parts: 1, depth: 0 }
    }
}

fn space(class: StorageClass) -> Result<Space> {
    Ok(match class {
        StorageClass::Function | StorageClass::Input => Space::Private,
        StorageClass::UniformConstant => Space::Constant,
        StorageClass::CrossWorkgroup => Space::Global,
        StorageClass::Workgroup => Space::Local,
        StorageClass::Generic => Space::Generic,
        _ => bail!("the storage class {class:?} is not supported"),
    })
}

impl Reader<'_> {
    pub fn declare_type(&mut self, op: Op, mut operands: Operands<'_>) -> Result {
        let id = operands.word()?;
        let ty = match op {
            Op::TypeVoid => Kind::Void.into(),
            Op::TypeOpaque | Op::TypeFunction => Kind::Opaque.into(),
            Op::TypeBool => Kind::Scalar(ir::Type::BOOL).into(),
            Op::TypeInt | Op::TypeFloat => number(op, operands.word()?)?.into(),
            Op::TypeSampler => Kind::Sampler.into(),
            Op::TypeEvent => Kind::Event.into(),
            Op::TypeImage => crate::image::image_type(operands)?.into(),
            Op::TypePointer | Op::TypeForwardPointer => {
                let space = space(operands.named(StorageClass::from_u32)?)?;
                Kind::Pointer(space, operands.optional().unwrap_or(UNKNOWN_TARGET)).into()
            }
            Op::TypeVector => self.vector_type(operands.word()?, operands.word()?.into())?,
            Op::TypeArray => {
                let (item, length) = (operands.word()?, self.number(operands.word()?)?);
                self.sequence(Kind::Array(item, length), item, length)?
            }
            Op::TypeSampledImage => self.struct_type(&[operands.word()?, SAMPLER], false)?,
            _ => {
                let packed = self.binary.is_decorated(id, Decoration::CPacked);
                self.has_packed_types |= packed;
                self.struct_type(operands.0, packed)?
            }
        };
        ensure!(ty.depth <= MOST_DEPTH, "types nest more than {MOST_DEPTH} deep");
        ensure!(ty.size < MOST_BYTES, "the type takes {MOST_BYTES} bytes or more");
        let earlier = self.types.insert(id, ty).map(|earlier| earlier.kind);
        let was_announced = matches!(earlier, Some(Kind::Pointer(_, UNKNOWN_TARGET)));
        ensure!(earlier.is_none() || was_announced && op == Op::TypePointer, "%{id} is taken");
        Ok(())
    }

    fn vector_type(&self, lane: Id, lanes: u64) -> Result<Type> {
        ensure!(matches!(lanes, 2..=4 | 8 | 16), "a vector cannot have {lanes} components");
        let kind = &self.ty(lane)?.kind;
        ensure!(matches!(kind, Kind::Scalar(_) | Kind::Half), "%{lane} is not a scalar type");
        let ty = self.sequence(Kind::Vector(lane, lanes), lane, lanes)?;
        let size = ty.size.next_power_of_two();
        Ok(Type { size, align: size as u32, ..ty })
    }

    fn sequence(&self, kind: Kind, item: Id, length: u64) -> Result<Type> {
        let item = self.ty(item)?;
        Ok(Type {
            kind,
            size: item.size.saturating_mul(length),
            align: item.align,
            leaves: item.leaves.saturating_mul(length),
            parts: item.parts.saturating_mul(length).saturating_add(1),
            depth: item.depth + 1,
        })
    }

    fn struct_type(&self, types: &[Id], packed: bool) -> Result<Type> {
        let (mut whole, mut members) = (Type::from(Kind::Opaque), Vec::new());
        for &ty in types {
            let member = self.ty(ty)?;
            let align = if packed { 1 } else { member.align };
            let offset = whole.size.next_multiple_of(align.into());
            members.push(Member { ty, offset, first_leaf: whole.leaves });
            whole.size = offset + member.size;
            whole.align = whole.align.max(align);
            whole.leaves += member.leaves;
            whole.parts = whole.parts.saturating_add(member.parts);
            whole.depth = whole.depth.max(member.depth + 1);
        }
        let size = whole.size.next_multiple_of(whole.align.into());
        Ok(Type { kind: Kind::Struct(members.into()), size, ..whole })
    }

    pub fn ty(&self, id: Id) -> Result<&Type> {
        self.types.get(&id).ok_or_else(|| format!("%{id} is not a type"))
    }

    /// The memory and the type that a pointer type points to.
    pub fn target(&self, pointer: Id) -> Result<(Space, Id)> {
        match self.ty(pointer)?.kind {
            Kind::Pointer(space, target) => Ok((space, target)),
            _ => bail!("%{pointer} is not a pointer type"),
        }
    }

    /// The type of a vector's components, or else the type itself.
    pub fn lane(&self, ty: Id) -> Result<Id> {
        Ok(if let Kind::Vector(lane, _) = self.ty(ty)?.kind { lane } else { ty })
    }

    /// The IR's type for a scalar, or for the components of a vector.
    pub fn lane_type(&self, ty: Id) -> Result<ir::Type> {
        let scalar = self.ty(self.lane(ty)?)?.kind.scalar();
        scalar.ok_or_else(|| format!("%{ty} is not a scalar or vector type"))
    }

    pub fn member(&self, ty: Id, index: u64) -> Result<Member> {
        match self.ty(ty)?.kind {
            Kind::Struct(ref members) if index < members.len() as u64 => {
                Ok(members[index as usize])
            }
            Kind::Vector(ty, length) | Kind::Array(ty, length) if index < length => {
                let item = self.ty(ty)?;
                Ok(Member { ty, offset: index * item.size, first_leaf: index * item.leaves })
            }
            _ => bail!("the type %{ty} has no part {index}"),
        }
    }

    pub fn member_count(&self, ty: Id) -> Result<u64> {
        Ok(match self.ty(ty)?.kind {
            Kind::Struct(ref members) => members.len() as u64,
            Kind::Vector(_, length) | Kind::Array(_, length) => length,
            _ => 0,
        })
    }

    pub fn leaves(&mut self, ty: Id) -> Result<Vec<Leaf>> {
        let parts = self.ty(ty)?.parts;
        ensure!(parts <= MOST_PARTS, "a value of type %{ty} has more than {MOST_PARTS} parts");
        self.spend(parts)?;
        let mut leaves = Vec::new();
        self.add_leaves(ty, 0, &mut leaves)?;
        Ok(leaves)
    }

    fn add_leaves(&self, ty: Id, offset: u64, leaves: &mut Vec<Leaf>) -> Result {
        leaves.extend(self.ty(ty)?.kind.scalar().map(|ty| Leaf { ty, offset }));
        (0..self.member_count(ty)?).try_for_each(|index| {
            let member = self.member(ty, index)?;
            self.add_leaves(member.ty, offset + member.offset, leaves)
        })
    }
}

/// Types that a module need not declare, under ids that it cannot use.
pub const SAMPLER: Id = 0;
pub const VOID: Id = Id::MAX - 1;
/// What a pointer that has only been announced points to.
const UNKNOWN_TARGET: Id = Id::MAX;

fn number(op: Op, bits: u32) -> Result<Kind> {
    Ok(match (op, bits) {
        (Op::TypeInt, 8 | 16 | 32 | 64) => Kind::Scalar(ir::Type::int(bits / 8)),
        (Op::TypeFloat, 16) => Kind::Half,
        (Op::TypeFloat, 32) => Kind::Scalar(ir::Type::F32),
        (Op::TypeFloat, 64) => Kind::Scalar(ir::Type::F64),
        _ => bail!("a number cannot have {bits} bits"),
    })
}

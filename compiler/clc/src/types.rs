//! The types of OpenCL C, with their sizes and their names.

use bitflags::bitflags;
use cranelift_entity::{PrimaryMap, entity_impl};
use gantry_cpp::Symbol;
use gantry_ir::{self as ir, Access, ImageDim, ImageType, Space};
use rustc_hash::FxHashMap;

/// In order of conversion rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

const SCALARS: [(Scalar, &str, ir::Type); 12] = [
    (Scalar::Bool, "bool", ir::Type::I8),
    (Scalar::Char, "char", ir::Type::I8),
    (Scalar::UChar, "uchar", ir::Type::I8),
    (Scalar::Short, "short", ir::Type::I16),
    (Scalar::UShort, "ushort", ir::Type::I16),
    (Scalar::Int, "int", ir::Type::I32),
    (Scalar::UInt, "uint", ir::Type::I32),
    (Scalar::Long, "long", ir::Type::I64),
    (Scalar::ULong, "ulong", ir::Type::I64),
    (Scalar::Half, "half", ir::Type::I16),
    (Scalar::Float, "float", ir::Type::F32),
    (Scalar::Double, "double", ir::Type::F64),
];

impl Scalar {
    pub fn name(self) -> &'static str {
        SCALARS[self as usize].1
    }

    /// The type that holds its bits.
    pub fn ir(self) -> ir::Type {
        SCALARS[self as usize].2
    }

    pub fn bytes(self) -> u32 {
        self.ir().bytes()
    }

    pub fn is_float(self) -> bool {
        self >= Self::Half
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }

    /// The integer type of this size and signedness.
    pub fn integer(bytes: u32, signed: bool) -> Self {
        SCALARS[1 + 2 * bytes.ilog2() as usize + usize::from(!signed)].0
    }

    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// The number that the low bits of `bits` stand for, as an integer of this type.
    pub fn value(self, bits: u64) -> i128 {
        if self.is_signed() {
            self.ir().signed(bits).into()
        } else {
            (bits & self.ir().ones()).into()
        }
    }

    pub fn holds(self, value: i128) -> bool {
        self.value(value as u64) == value
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u32);
entity_impl!(TypeId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(u32);
entity_impl!(RecordId);

/// The length of an array that has none yet.
pub const UNSIZED: u32 = u32::MAX;

/// A type without its qualifiers. An enumeration is its underlying integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// The target always has an address space.
    Pointer(TypeId),
    /// The items take their qualifiers and address space from the array.
    Array(TypeId, u32),
    Record(RecordId),
    /// Only the library leaves the access open.
    Image(ImageType, Option<Access>),
    Sampler,
    Event,
    Atomic(Scalar),
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: Kind,
    pub qualifiers: Qualifiers,
    pub space: Option<Space>,
    /// The logarithm of an alignment that a typedef gave.
    pub align_log2: Option<u8>,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, qualifiers: Qualifiers::empty(), space: None, align_log2: None }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}

impl Type {
    /// A scalar if `lanes` is 1, and otherwise a vector.
    pub fn numeric(scalar: Scalar, lanes: u8) -> Self {
        if lanes == 1 { scalar.into() } else { Kind::Vector(scalar, lanes).into() }
    }

    pub fn unqualified(self) -> Self {
        self.kind.into()
    }

    pub fn in_space(self, space: Space) -> Self {
        Self { space: Some(space), ..self }
    }

    /// The type of a part of an object of type `whole`.
    pub fn within(self, whole: Self) -> Self {
        Self { qualifiers: self.qualifiers | whole.qualifiers, space: whole.space, ..self }
    }

    /// The type of a scalar, or of a vector's lanes.
    pub fn element(self) -> Option<Scalar> {
        match self.kind {
            Kind::Scalar(scalar) | Kind::Vector(scalar, _) => Some(scalar),
            _ => None,
        }
    }

    pub fn scalar(self) -> Option<Scalar> {
        self.element().filter(|_| !self.is_vector())
    }

    /// The scalar that holds one lane of a value. Opaque handles and pointers are integers.
    pub fn representation(self) -> Scalar {
        match self.kind {
            Kind::Scalar(scalar) | Kind::Vector(scalar, _) | Kind::Atomic(scalar) => scalar,
            Kind::Sampler => Scalar::UInt,
            _ => Scalar::ULong,
        }
    }

    pub fn lanes(self) -> u8 {
        if let Kind::Vector(_, lanes) = self.kind { lanes } else { 1 }
    }

    pub fn is_void(self) -> bool {
        self.kind == Kind::Void
    }

    pub fn is_vector(self) -> bool {
        matches!(self.kind, Kind::Vector(..))
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind, Kind::Pointer(_))
    }

    pub fn is_array(self) -> bool {
        matches!(self.kind, Kind::Array(..))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind, Kind::Array(..) | Kind::Record(_))
    }

    /// Whether it is an integer scalar.
    pub fn is_integer(self) -> bool {
        self.scalar().is_some_and(|scalar| !scalar.is_float())
    }

    pub fn is_read_only(self) -> bool {
        self.qualifiers.contains(Qualifiers::CONST) || self.space == Some(Space::Constant)
    }
}

const IMAGES: [(&str, ImageDim, bool, bool); 8] = [
    ("image1d_t", ImageDim::One, false, false),
    ("image1d_array_t", ImageDim::One, true, false),
    ("image1d_buffer_t", ImageDim::Buffer, false, false),
    ("image2d_t", ImageDim::Two, false, false),
    ("image2d_array_t", ImageDim::Two, true, false),
    ("image2d_depth_t", ImageDim::Two, false, true),
    ("image2d_array_depth_t", ImageDim::Two, true, true),
    ("image3d_t", ImageDim::Three, false, false),
];

fn images() -> impl Iterator<Item = (&'static str, ImageType)> {
    IMAGES.into_iter().map(|(name, dim, array, depth)| (name, ImageType { dim, array, depth }))
}

/// OpenCL C's name for an image type.
pub fn image_name(image: ImageType) -> &'static str {
    images().find(|row| row.1 == image).map_or("", |row| row.0)
}

/// The names of the scalars that have vectors, and of those vectors.
pub fn numeric_names() -> impl Iterator<Item = String> {
    let lengths = ["", "2", "3", "4", "8", "16"];
    SCALARS[1..].iter().flat_map(move |row| lengths.map(|lanes| format!("{}{lanes}", row.1)))
}

/// The type that OpenCL C predefines with this one-word name.
pub fn predefined(name: &[u8]) -> Option<Kind> {
    let (stem, lanes) = match name {
        [stem @ .., b'1', b'6'] => (stem, 16),
        [stem @ .., digit @ (b'2' | b'3' | b'4' | b'8')] => (stem, digit - b'0'),
        _ => (name, 1),
    };
    if let Some(&(scalar, ..)) = SCALARS.iter().find(|row| row.1.as_bytes() == stem) {
        return (lanes == 1 || scalar != Scalar::Bool).then(|| Type::numeric(scalar, lanes).kind);
    }
    match name {
        b"void" => Some(Kind::Void),
        b"size_t" | b"uintptr_t" => Some(Kind::Scalar(Scalar::ULong)),
        b"ptrdiff_t" | b"intptr_t" => Some(Kind::Scalar(Scalar::Long)),
        b"sampler_t" => Some(Kind::Sampler),
        b"event_t" => Some(Kind::Event),
        b"atomic_flag" => Some(Kind::Atomic(Scalar::Int)),
        [b'i', b'm', ..] => {
            images().find(|row| row.0.as_bytes() == name).map(|row| Kind::Image(row.1, None))
        }
        _ => match predefined(name.strip_prefix(b"atomic_").filter(|rest| rest.len() < 10)?)? {
            Kind::Scalar(scalar) if scalar.bytes() >= 4 => Some(Kind::Atomic(scalar)),
            _ => None,
        },
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// `None` for an anonymous struct or union.
    pub name: Option<Symbol>,
    pub ty: Type,
    pub offset: u64,
}

/// A struct or a union.
pub struct Record {
    /// `struct NAME`, or the first typedef's name if it has no tag.
    pub name: Option<String>,
    pub is_union: bool,
    /// `None` until its definition ends.
    pub layout: Option<Layout>,
    pub fields: Vec<Field>,
    /// For each member, those of anonymous fields included, the field that holds it.
    pub members: FxHashMap<Symbol, u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub size: u64,
    pub align: u32,
}

#[derive(Default)]
pub struct Types {
    interned: PrimaryMap<TypeId, Type>,
    ids: FxHashMap<Type, TypeId>,
    pub records: PrimaryMap<RecordId, Record>,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.interned[id]
    }
}

impl Types {
    fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with(|| self.interned.push(ty))
    }

    /// A target without an address space is private.
    pub fn pointer_to(&mut self, target: Type) -> Type {
        Kind::Pointer(self.intern(target.in_space(target.space.unwrap_or(Space::Private)))).into()
    }

    pub fn array_of(&mut self, item: Type, length: u32) -> Type {
        let bare = self.intern(Type { align_log2: item.align_log2, ..item.unqualified() });
        Type::from(Kind::Array(bare, length)).within(item)
    }

    /// What a pointer points to.
    pub fn target(&self, ty: Type) -> Option<Type> {
        if let Kind::Pointer(target) = ty.kind { Some(self[target]) } else { None }
    }

    /// What an array holds.
    pub fn item(&self, ty: Type) -> Option<Type> {
        if let Kind::Array(item, _) = ty.kind { Some(self[item].within(ty)) } else { None }
    }

    /// How many pointers and arrays the type is built of.
    pub fn depth(&self, ty: Type) -> usize {
        std::iter::successors(Some(ty), |&ty| self.target(ty).or(self.item(ty))).count() - 1
    }

    /// `None` for an incomplete type.
    pub fn layout(&self, ty: Type) -> Option<Layout> {
        let natural = match ty.kind {
            Kind::Void | Kind::Array(_, UNSIZED) => return None,
            Kind::Record(id) => self.records[id].layout?,
            Kind::Array(item, length) => {
                let item = self.layout(self[item])?;
                Layout { size: item.size.saturating_mul(length.into()), ..item }
            }
            _ => {
                let size = ty.representation().bytes() * u32::from(ty.lanes()).next_power_of_two();
                Layout { size: size.into(), align: size }
            }
        };
        Some(Layout { align: ty.align_log2.map_or(natural.align, |log2| 1 << log2), ..natural })
    }

    /// 0 for an incomplete type.
    pub fn size(&self, ty: Type) -> u64 {
        self.layout(ty).map_or(0, |layout| layout.size)
    }

    /// The bytes between a pointer's targets. For `void` that is 1.
    pub fn stride(&self, pointer: Type) -> u64 {
        self.target(pointer)
            .filter(|target| !target.is_void())
            .map_or(1, |target| self.size(target))
    }

    pub fn align(&self, ty: Type) -> u32 {
        match ty.kind {
            Kind::Array(item, UNSIZED) => self.align(self[item]),
            _ => self.layout(ty).map_or(1, |layout| layout.align),
        }
    }

    /// Whether two types are the same but for their own qualifiers and missing array lengths.
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        match (a.kind, b.kind) {
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                let (a, b) = (self[a], self[b]);
                (a.qualifiers, a.space) == (b.qualifiers, b.space) && self.compatible(a, b)
            }
            (Kind::Array(a, m), Kind::Array(b, n)) => {
                (m == n || m == UNSIZED || n == UNSIZED) && self.compatible(self[a], self[b])
            }
            (a, b) => a == b,
        }
    }

    /// The type as a cast would write it. Private memory goes without saying.
    pub fn name(&self, ty: Type) -> String {
        self.declaration(ty, String::new())
    }

    /// A function's name with the types of its parameters.
    pub fn prototype(&self, name: &str, params: impl IntoIterator<Item = Type>) -> String {
        let params: Vec<_> = params.into_iter().map(|ty| self.name(ty.unqualified())).collect();
        format!("{name}({})", params.join(", "))
    }

    fn declaration(&self, ty: Type, inner: String) -> String {
        let space = ty.space.filter(|&space| space != Space::Private).map(<&str>::from);
        let qualifiers = ty.qualifiers.iter_names().map(|(name, _)| name.to_lowercase());
        let mut words: Vec<String> = qualifiers.chain(space.map(String::from)).collect();
        let base = match ty.kind {
            Kind::Pointer(target) => {
                words.extend(Some(inner).filter(|inner| !inner.is_empty()));
                return self.declaration(self[target], format!("*{}", words.join(" ")));
            }
            Kind::Array(item, length) => {
                let inner = if inner.starts_with('*') { format!("({inner})") } else { inner };
                let length = if length == UNSIZED { String::new() } else { length.to_string() };
                return self.declaration(self[item].within(ty), format!("{inner}[{length}]"));
            }
            Kind::Void => "void".into(),
            Kind::Scalar(scalar) => scalar.name().into(),
            Kind::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Kind::Atomic(scalar) => format!("atomic_{}", scalar.name()),
            Kind::Sampler => "sampler_t".into(),
            Kind::Event => "event_t".into(),
            Kind::Image(image, access) => {
                words.extend(access.map(|access| <&str>::from(access).into()));
                image_name(image).into()
            }
            Kind::Record(id) => match &self.records[id] {
                Record { name: Some(name), .. } => name.clone(),
                Record { is_union: true, .. } => "union (anonymous)".into(),
                _ => "struct (anonymous)".into(),
            },
        };
        words.push(base);
        words.extend(Some(inner).filter(|inner| !inner.is_empty()));
        words.join(" ")
    }
}

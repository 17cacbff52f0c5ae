//! Types that declarations build: structs, unions, enumerations, arrays, pointers and typedefs.

use gantry_cpp::{Loc, Symbol};
use gantry_ir::Space;
use rustc_hash::FxHashMap;

use super::{Attributes, Binding, Checker, Declaration, Reported, Result, Tag, VectorSize};
use crate::tree::ExprId;
use crate::types::{Field, Kind, Layout, Record, RecordId, Scalar, Type, UNSIZED};

/// The most bytes in an object.
const OBJECT_BYTES: u64 = 1 << 40;
/// The most pointers and arrays that a type is built of.
const TYPE_DEPTH: usize = 64;

impl Checker<'_> {
    /// The record that `struct TAG` names. With `declares`, an outer scope's does not count.
    pub fn record(
        &mut self,
        tag: Option<Symbol>,
        is_union: bool,
        declares: bool,
        loc: Loc,
    ) -> Result<RecordId> {
        let keyword = if is_union { "union" } else { "struct" };
        let records = &mut self.program.types.records;
        match tag.and_then(|tag| self.scopes.tag(tag)).filter(|&(.., own)| own || !declares) {
            Some((Tag::Record(id), ..)) if records[id].is_union == is_union => Ok(id),
            Some((_, earlier, _)) => {
                Err(self.clash(loc, format!("the tag does not name a {keyword}"), earlier))
            }
            None => {
                let name = tag.map(|tag| format!("{keyword} {}", self.symbols.text(tag)));
                let (fields, members) = Default::default();
                let id = records.push(Record { name, is_union, layout: None, fields, members });
                if let Some(tag) = tag {
                    self.scopes.bind_tag(tag, Tag::Record(id), loc);
                }
                Ok(id)
            }
        }
    }

    fn allow_field(&mut self, field: &Declaration, is_last: bool) -> Result<()> {
        let (ty, loc) = (field.ty, field.loc);
        match ty.kind {
            _ if field.params.is_some() => self.fail(loc, "a field cannot be a function"),
            _ if ty.space.is_some_and(|space| space != Space::Private) => {
                self.fail(loc, "a field cannot have an address space of its own")
            }
            Kind::Image(..) | Kind::Sampler | Kind::Event if !self.dialect.is_library => {
                self.fail(loc, format!("a field cannot have type {}", self.show(ty)))
            }
            Kind::Array(_, UNSIZED) if is_last => Ok(()),
            _ => self.require_complete(ty, loc, "the field"),
        }
    }

    /// Lays a record out. `pack` is the limit that `#pragma pack` puts on alignment.
    pub fn define_record(
        &mut self,
        id: RecordId,
        declared: &[Declaration],
        attributes: &Attributes,
        pack: Option<u32>,
        loc: Loc,
    ) -> Result<()> {
        let Record { is_union, layout: None, .. } = self.program.types.records[id] else {
            return self
                .fail(loc, format!("redefinition of {}", self.show(Kind::Record(id).into())));
        };
        let (mut fields, mut members) = (Vec::new(), FxHashMap::default());
        let (mut size, mut align) = (0u64, attributes.aligned.unwrap_or(1));
        for (index, field) in declared.iter().enumerate() {
            if self.allow_field(field, index + 1 == declared.len()).is_err() {
                continue;
            }
            let types = &self.program.types;
            let natural = if attributes.packed || field.attributes.packed {
                1
            } else {
                types.align(field.ty)
            };
            let own =
                natural.max(field.attributes.aligned.unwrap_or(1)).min(pack.unwrap_or(u32::MAX));
            let offset = if is_union { 0 } else { size.next_multiple_of(own.into()) };
            size = size.max(offset + types.size(field.ty)).min(OBJECT_BYTES + 1);
            align = align.max(own);
            let names = match (field.name, field.ty.kind) {
                (None, Kind::Record(inner)) => {
                    types.records[inner].members.keys().copied().collect()
                }
                (name, _) => Vec::from_iter(name),
            };
            for name in names {
                if members.insert(name, fields.len() as u32).is_some() {
                    self.error(field.loc, format!("duplicate member {}", self.quote(name)));
                }
            }
            fields.push(Field { name: field.name, ty: field.ty, offset });
        }
        let record = &mut self.program.types.records[id];
        record.layout = Some(Layout { size: size.next_multiple_of(align.into()), align });
        (record.fields, record.members) = (fields, members);
        self.allow_size(Kind::Record(id).into(), loc).map(drop)
    }

    /// The field that is or holds a member, and its index.
    pub(super) fn field(&mut self, ty: Type, name: Symbol, loc: Loc) -> Result<(usize, Field)> {
        let ty = ty.unqualified();
        let Kind::Record(id) = ty.kind else {
            return self
                .fail(loc, format!("{} is not a struct, a union or a vector", self.show(ty)));
        };
        self.require_complete(ty, loc, "the object")?;
        let (record, symbols) = (&self.program.types.records[id], self.symbols);
        if let Some(&index) = record.members.get(&name) {
            return Ok((index as usize, record.fields[index as usize]));
        }
        let mut names: Vec<_> = record.members.keys().map(|&member| symbols.text(member)).collect();
        names.sort();
        self.error(loc, format!("no member named {} in {}", self.quote(name), self.show(ty)));
        self.suggest(name, &names);
        Err(Reported)
    }

    /// Declares an enumerator, which is an `int` if its value fits in one.
    pub fn enumerator(&mut self, name: Symbol, value: i128, loc: Loc) -> Result<()> {
        let mut scalars = [Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong].into_iter();
        let Some(scalar) = scalars.find(|scalar| scalar.holds(value)) else {
            return self.fail(loc, "the enumerator is too large for any integer type");
        };
        let constant = self.constant(scalar, value as u64, loc);
        self.bind_new(name, Binding::Enumerator(constant), loc)
    }

    /// Gives the integer type of an enumeration with these values.
    pub fn define_enum(
        &mut self,
        tag: Option<Symbol>,
        values: &[i128],
        packed: bool,
        loc: Loc,
    ) -> Result<Scalar> {
        let signed = values.iter().any(|&value| value < 0);
        let holds_all = |bytes| values.iter().all(|&it| Scalar::integer(bytes, signed).holds(it));
        let bytes = [1, 2, 4].into_iter().find(|&bytes| (packed || bytes == 4) && holds_all(bytes));
        let scalar = Scalar::integer(bytes.unwrap_or(8), signed);
        if let Some(tag) = tag {
            if let Some((_, earlier, true)) = self.scopes.tag(tag) {
                return Err(self.redefinition(tag, loc, earlier));
            }
            self.scopes.bind_tag(tag, Tag::Enum(scalar), loc);
        }
        Ok(scalar)
    }

    fn allow_size(&mut self, ty: Type, loc: Loc) -> Result<Type> {
        if self.program.types.size(ty) > OBJECT_BYTES {
            return self.fail(
                loc,
                format!("{} is larger than 2^{} bytes", self.show(ty), OBJECT_BYTES.ilog2()),
            );
        }
        Ok(ty)
    }

    fn allow_derivation(&mut self, from: Type, what: &str, loc: Loc) -> Result<()> {
        if matches!(from.kind, Kind::Image(..) | Kind::Sampler) {
            return self
                .fail(loc, format!("{what} {} is not allowed", self.show(from.unqualified())));
        }
        if self.program.types.depth(from) >= TYPE_DEPTH {
            return self
                .fail(loc, format!("a type may have at most {TYPE_DEPTH} pointers and arrays"));
        }
        Ok(())
    }

    pub fn pointer_type(&mut self, target: Type, loc: Loc) -> Result<Type> {
        self.allow_derivation(target, "a pointer to", loc)?;
        let space = target.space.unwrap_or(self.dialect.default_space());
        Ok(self.program.types.pointer_to(target.in_space(space)))
    }

    pub fn array_length(&mut self, length: ExprId) -> Result<u32> {
        let (value, loc) = (self.value(length)?, self.loc(length));
        let why = match self.integer_value(value) {
            None if self.ty(value).is_integer() => {
                "variable length arrays are not supported in OpenCL C".into()
            }
            None => {
                format!("an array's length must be an integer, not {}", self.show(self.ty(value)))
            }
            Some(..0) => "an array's length cannot be negative".into(),
            Some(length) if length < UNSIZED.into() => return Ok(length as u32),
            Some(_) => format!("an array must have fewer than {UNSIZED} elements"),
        };
        Err(self.error(loc, why))
    }

    pub fn array_type(&mut self, item: Type, length: u32, loc: Loc) -> Result<Type> {
        self.allow_derivation(item, "an array of", loc)?;
        self.require_complete(item, loc, "the array's element")?;
        let array = self.program.types.array_of(item, length);
        self.allow_size(array, loc)
    }

    /// Applies `ext_vector_type` or `vector_size`.
    pub fn vector_type(&mut self, element: Type, size: VectorSize, loc: Loc) -> Result<Type> {
        let Some(scalar) = element.scalar().filter(|&scalar| scalar != Scalar::Bool) else {
            return self.fail(loc, format!("there is no vector of {}", self.show(element)));
        };
        let lanes = match size {
            VectorSize::Lanes(lanes) => lanes,
            VectorSize::Bytes(bytes) => bytes / u64::from(scalar.bytes()),
        };
        if !matches!(lanes, 1 | 2 | 3 | 4 | 8 | 16) {
            return self.fail(loc, format!("a vector has 2, 3, 4, 8 or 16 elements, not {lanes}"));
        }
        Ok(Type::numeric(scalar, lanes as u8).within(element))
    }

    pub fn declare_typedef(&mut self, name: Symbol, declaration: &Declaration) -> Result<()> {
        let (mut ty, loc) = (declaration.ty, declaration.loc);
        if declaration.params.is_some() {
            return self.fail(loc, "function types are not supported in OpenCL C");
        }
        ty.align_log2 =
            declaration.attributes.aligned.map(|bytes| bytes.ilog2() as u8).or(ty.align_log2);
        if let Kind::Record(id) = ty.kind {
            self.program.types.records[id]
                .name
                .get_or_insert_with(|| self.symbols.text(name).into());
        }
        match self.scopes.own_binding(name) {
            Some((Binding::Typedef(old), _)) if old.kind == ty.kind => Ok(()),
            _ => self.bind_new(name, Binding::Typedef(ty), loc),
        }
    }
}

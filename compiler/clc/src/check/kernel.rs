//! What kernels may take, and how the host sees their arguments.

use gantry_ir::{Access, ArgInfo, ArgKind, FuncId, Space, TypeQualifiers};

use super::{Checker, Declaration, Parameter, Result, Storage};
use crate::types::{Kind, Qualifiers, Scalar, Type, image_name};

/// The most bytes in a kernel's argument block.
pub const ARGUMENT_BYTES: u64 = 1 << 20;

impl Checker<'_> {
    pub(super) fn declare_kernel(&mut self, id: FuncId, declaration: &Declaration) -> Result<()> {
        let (attributes, function) = (&declaration.attributes, &mut self.program.functions[id]);
        function.is_external = true;
        let kernel = function.kernel.get_or_insert_default();
        kernel.required_local_size = attributes.required_local_size.or(kernel.required_local_size);
        kernel.required_sub_group_size =
            attributes.required_sub_group_size.or(kernel.required_sub_group_size);
        if !attributes.kernel_texts.is_empty() {
            kernel.attributes.clone_from(&attributes.kernel_texts);
        }
        let why = if !declaration.ty.is_void() {
            "a kernel must return 'void'"
        } else if attributes.storage == Storage::Static || function.overloadable {
            "a kernel cannot be 'static' or 'overloadable'"
        } else if function.name == "main" {
            "a kernel cannot be called 'main'"
        } else {
            return Ok(());
        };
        self.fail(declaration.loc, why)
    }

    pub(super) fn define_kernel(&mut self, id: FuncId, params: &[Parameter]) {
        let (mut args, mut offset) = (Vec::new(), 0);
        for param in params.iter().filter(|param| !param.is_poisoned) {
            let Ok(kind) = self.argument_kind(param, offset) else { continue };
            let name = param.name.map_or(String::new(), |name| self.symbols.text(name).into());
            let (type_name, qualifiers) =
                (self.argument_type_name(param), self.argument_qualifiers(param.ty));
            args.push(ArgInfo { name, type_name, qualifiers, kind, offset });
            offset += kind.block_bytes();
        }
        self.program.functions[id].kernel.get_or_insert_default().args = args;
    }

    fn argument_kind(&mut self, param: &Parameter, offset: u32) -> Result<ArgKind> {
        let (ty, types) = (param.ty, &self.program.types);
        let why = match ty.kind {
            _ if u64::from(offset) + types.size(ty) > ARGUMENT_BYTES => {
                format!("end more than {ARGUMENT_BYTES} bytes into the arguments")
            }
            Kind::Pointer(target) => match types[target].space {
                _ if types[target].is_pointer() && !self.dialect.has_generic() => {
                    "be a pointer to a pointer before CL2.0".into()
                }
                Some(space @ (Space::Global | Space::Constant)) => {
                    return Ok(ArgKind::Buffer(space));
                }
                Some(Space::Local) => return Ok(ArgKind::Local),
                _ => "point outside global, constant and local memory".into(),
            },
            Kind::Image(image, access) => {
                return Ok(ArgKind::Image(image, access.unwrap_or(Access::ReadOnly)));
            }
            Kind::Sampler => return Ok(ArgKind::Sampler),
            Kind::Scalar(Scalar::Bool) | Kind::Event => format!("have type {}", self.show(ty)),
            _ => return Ok(ArgKind::Value { size: types.size(ty) as u32 }),
        };
        self.fail(param.loc, format!("a kernel's parameter cannot {why}"))
    }

    /// The name without qualifiers or spaces before stars, keeping a typedef's.
    fn argument_type_name(&self, param: &Parameter) -> String {
        let (mut ty, mut stars, types) = (param.ty, 0, &self.program.types);
        let base = loop {
            match (param.alias, ty.kind) {
                (Some(alias), kind) if alias.ty.kind == kind => {
                    let keyword = if alias.is_enum { "enum " } else { "" };
                    break format!("{keyword}{}", self.symbols.text(alias.name));
                }
                (_, Kind::Pointer(target)) => (ty, stars) = (types[target], stars + 1),
                (_, Kind::Image(image, _)) => break image_name(image).into(),
                _ => break types.name(ty.unqualified()),
            }
        };
        base + &"*".repeat(stars)
    }

    fn argument_qualifiers(&self, ty: Type) -> TypeQualifiers {
        let mut qualifiers = TypeQualifiers::empty();
        if let Some(target) = self.program.types.target(ty) {
            qualifiers.set(TypeQualifiers::CONST, target.is_read_only());
            qualifiers
                .set(TypeQualifiers::VOLATILE, target.qualifiers.contains(Qualifiers::VOLATILE));
            qualifiers.set(TypeQualifiers::RESTRICT, ty.qualifiers.contains(Qualifiers::RESTRICT));
        }
        qualifiers
    }
}

//! The way into the built-in library.
//!
//! An instruction that needs a built-in calls a *wrapper*: an OpenCL C function of one expression,
//! whose parameters are `a0`, `a1` and so on. The OpenCL C front end compiles a module's wrappers
//! together, so a call resolves just as it does in source. No text of the module goes into them.

use std::fmt::Write;

use gantry_clc::{Config, Version, Warnings};
use gantry_ir::{self as ir, FuncId, Linkage, Module, Pos, link};
use rustc_hash::FxHashMap;

use crate::reader::{Leaves, Reader, Value};
use crate::types::Kind;
use crate::{Id, Result};

const PREFIX: &str = "__gantry_wrapper_";

/// How to read integers, which have no sign in SPIR-V.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Signed,
    Unsigned,
}

#[derive(Default)]
pub struct Wrappers {
    /// By their result type, and the text that follows their name.
    known: FxHashMap<(String, String), FuncId>,
    source: String,
}

impl Wrappers {
    /// Adds the wrappers that `module` imports, and the built-ins that they reach.
    pub fn link(&self, module: Module, config: &Config) -> Result<Module> {
        if self.known.is_empty() {
            return Ok(module);
        }
        let config = Config {
            version: Version::LATEST,
            warnings: Warnings::Hidden,
            unsafe_math: config.unsafe_math,
            ..Config::default()
        };
        let unit = gantry_clc::preprocess(self.source.as_bytes(), &config);
        let (log, wrappers) = gantry_clc::compile(&unit, &config);
        let Some(mut wrappers) = wrappers else {
            bail!("an instruction has operands that its built-in does not take:\n{log}")
        };
        wrappers.files.clear();
        for func in wrappers.functions.values_mut() {
            func.insts.values_mut().for_each(|inst| inst.pos = Pos::NONE);
        }
        let mut linked = link::link(vec![module, wrappers])
            .map_err(|errors| errors[0].to_string().replacen("error: ", "", 1))?;
        for func in linked.functions.values_mut() {
            if func.name.starts_with(PREFIX) && func.linkage != Linkage::Import {
                func.linkage = Linkage::Internal;
            }
        }
        Ok(linked)
    }
}

impl Reader<'_> {
    /// Works out an OpenCL C expression of these operands.
    pub fn builtin(
        &mut self,
        ty: Id,
        expression: &str,
        args: &[Value],
        sign: Sign,
    ) -> Result<Leaves> {
        let function = self.wrapper(ty, expression, args, sign)?;
        self.call(function, ty, args)
    }

    /// As [`Self::builtin`], for an expression of scalars that gives each lane of the result.
    pub fn builtin_each_lane(
        &mut self,
        ty: Id,
        expression: &str,
        args: &[Value],
        sign: Sign,
    ) -> Result<Leaves> {
        let mut leaves = Leaves::new();
        for lane in 0..self.lane_count(ty)? {
            let args = self.lane_of(args, lane)?;
            leaves.extend(self.builtin(self.lane(ty)?, expression, &args, sign)?);
        }
        Ok(leaves)
    }

    fn wrapper(&mut self, ty: Id, expression: &str, args: &[Value], sign: Sign) -> Result<FuncId> {
        let mut params = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            params.push(format!("{} a{index}", self.spelling(arg.ty, sign)?));
        }
        let result = self.spelling(ty, sign)?;
        let keyword = if result == "void" { "" } else { "return " };
        let key = (result, format!("({}) {{ {keyword}{expression}; }}", params.join(", ")));
        if let Some(&function) = self.wrappers.known.get(&key) {
            return Ok(function);
        }
        let name = format!("{PREFIX}{}", self.wrappers.known.len());
        _ = writeln!(self.wrappers.source, "{} {name}{}", key.0, key.1);
        let mut func = self.signature(name, ty, &Vec::from_iter(args.iter().map(|arg| arg.ty)))?;
        func.linkage = Linkage::Import;
        let function = self.module.functions.push(func);
        self.wrappers.known.insert(key, function);
        Ok(function)
    }

    /// A type as OpenCL C declares it.
    pub fn spelling(&self, ty: Id, sign: Sign) -> Result<String> {
        let Some(name) = self.type_name(ty, sign) else {
            bail!("no built-in takes the type %{ty}")
        };
        Ok(match self.ty(ty)?.kind {
            Kind::Pointer(space, _) => format!("{} {name}", <&str>::from(space)),
            Kind::Image(_, access) => format!("{} {name}", <&str>::from(access)),
            _ => name,
        })
    }

    /// OpenCL C's name for a type, without qualifiers. A pointer to what has no name is `void*`.
    pub fn type_name(&self, ty: Id, sign: Sign) -> Option<String> {
        Some(match self.ty(ty).ok()?.kind {
            Kind::Void => "void".into(),
            Kind::Half => "half".into(),
            Kind::Sampler => "sampler_t".into(),
            Kind::Event => "event_t".into(),
            Kind::Scalar(scalar) => scalar_name(scalar, sign),
            Kind::Vector(lane, lanes) => format!("{}{lanes}", self.type_name(lane, sign)?),
            Kind::Pointer(_, target) => match self.ty(target).ok()?.kind {
                Kind::Scalar(_) | Kind::Half | Kind::Vector(..) => {
                    self.type_name(target, sign)? + "*"
                }
                _ => "void*".into(),
            },
            Kind::Image(image, _) => gantry_clc::image_name(image).into(),
            Kind::Opaque | Kind::Array(..) | Kind::Struct(_) => return None,
        })
    }
}

fn scalar_name(ty: ir::Type, sign: Sign) -> String {
    let name = match ty {
        ir::Type::I8 => "char",
        ir::Type::I16 => "short",
        ir::Type::I32 => "int",
        ir::Type::I64 => "long",
        ir::Type::F32 => "float",
        ir::Type::F64 => "double",
        _ => "bool",
    };
    if ty.is_int() && sign == Sign::Unsigned { format!("u{name}") } else { name.into() }
}

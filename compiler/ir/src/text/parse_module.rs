//! Reads the text of a module: its variables, kernels and functions.

use std::str::FromStr;

use cranelift_entity::{EntityRef, PrimaryMap};

use super::lexer::{Line, ParseError, Parsed, lines};
use super::parse_function::parse_function;
use super::{LINKAGES, QUALIFIERS};
use crate::{
    ArgInfo, ArgKind, Function, Global, ImageType, KernelInfo, Linkage, Module, Relocation,
};

impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let mut module = Self::default();
        let mut lines = lines(text)?.into_iter();
        while let Some(mut line) = lines.next() {
            if line.eat("function") {
                skip_own_name(&mut line, 'f', &module.functions)?;
                let body = lines.by_ref().take_while(|line| line.peek() != "}").collect();
                module.functions.push(parse_function(&mut line, body)?);
            } else if line.eat("global") {
                skip_own_name(&mut line, 'g', &module.globals)?;
                module.globals.push(parse_global(&mut line)?);
            } else if line.eat("kernel") {
                module.kernels.push(parse_kernel(&mut line)?);
            } else if let Some(kernel) = module.kernels.last_mut().filter(|_| line.eat("arg")) {
                kernel.args.push(parse_kernel_arg(&mut line)?);
            } else {
                return Err(line.expected("`function`, `global` or `kernel`"));
            }
            line.end()?;
        }
        Ok(module)
    }
}

impl FromStr for Function {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let mut functions = text.parse::<Module>()?.functions.into_iter();
        match (functions.next(), functions.next()) {
            (Some((_, function)), None) => Ok(function),
            _ => Err(ParseError { line: 1, message: "expected one function".into() }),
        }
    }
}

/// Items are numbered in order, so an item's own number is optional, and has one right value.
fn skip_own_name<K: EntityRef, V>(
    line: &mut Line<'_>,
    prefix: char,
    earlier: &PrimaryMap<K, V>,
) -> Parsed<()> {
    match line.eat_entity::<K>(prefix) {
        Some(id) if id != earlier.next_key() => {
            Err(line.error(format!("expected `{prefix}{}` to come next", earlier.len())))
        }
        _ => Ok(()),
    }
}

fn parse_global(line: &mut Line<'_>) -> Parsed<Global> {
    let mut global = Global {
        name: line.string()?.into(),
        linkage: line.eat_from(&LINKAGES).unwrap_or(Linkage::Internal),
        space: line.parsed("an address space")?,
        size: line.field("size")?,
        align: line.field("align")?,
        init: Vec::new(),
        relocations: Vec::new(),
    };
    if line.eat("bytes") {
        let digits = line.string()?;
        let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        let bytes: Option<_> = (0..digits.len()).step_by(2).map(byte).collect();
        global.init = bytes.ok_or_else(|| line.error("expected pairs of hexadecimal digits"))?;
    }
    while line.eat("at") {
        global.relocations.push(Relocation {
            offset: line.parsed("an offset")?,
            target: line.entity('g')?,
            addend: line.eat_parsed().unwrap_or(0),
        });
    }
    Ok(global)
}

fn parse_kernel(line: &mut Line<'_>) -> Parsed<KernelInfo> {
    Ok(KernelInfo {
        name: line.string()?.into(),
        entry: line.entity('f')?,
        arg_block_bytes: line.field("bytes")?,
        uniform_groups: line.eat("uniform"),
        flushes_denormals: line.eat("flush"),
        required_local_size: match line.eat("required") {
            true => Some([line.parsed("a size")?, line.parsed("a size")?, line.parsed("a size")?]),
            false => None,
        },
        required_sub_group_size: line
            .eat("sub_group_size")
            .then(|| line.parsed("a size"))
            .transpose()?,
        required_sub_groups: line.eat("sub_groups").then(|| line.parsed("a count")).transpose()?,
        args: Vec::new(),
        attributes: String::new(),
    })
}

fn parse_kernel_arg(line: &mut Line<'_>) -> Parsed<ArgInfo> {
    Ok(ArgInfo {
        name: line.string()?.into(),
        offset: line.field("at")?,
        kind: parse_arg_kind(line)?,
        qualifiers: std::iter::from_fn(|| line.eat_from(&QUALIFIERS)).collect(),
        type_name: String::new(),
    })
}

fn parse_arg_kind(line: &mut Line<'_>) -> Parsed<ArgKind> {
    if let Some(kind) = line.eat_from(&[("local", ArgKind::Local), ("sampler", ArgKind::Sampler)]) {
        Ok(kind)
    } else if line.eat("value") {
        Ok(ArgKind::Value { size: line.parsed("a size")? })
    } else if line.eat("image") {
        let (dim, access) = (line.parsed("a dimension")?, line.parsed("an access")?);
        let image = ImageType { dim, array: line.eat("array"), depth: line.eat("depth") };
        Ok(ArgKind::Image(image, access))
    } else {
        line.parsed("a kind of argument").map(ArgKind::Buffer)
    }
}

//! A launch as a `run:` line describes it, and what it leaves in its buffers.

use anyhow::{Context, Result, anyhow, bail};
use fastrand::Rng;
use gantry_compiler::{ArgInfo, ArgKind, Remark};
use gantry_ir::Type;

use super::values::Element;
use super::words;
use crate::fixture::{Arg, Grid, KernelFixture};

pub struct Launch {
    kernel: String,
    grid: Grid,
    args: Vec<Named>,
}

#[derive(Clone)]
struct Named {
    name: String,
    element: Element,
    data: Data,
}

#[derive(Clone)]
enum Data {
    Buffer(Vec<u8>),
    Value(Vec<u8>),
    Local(usize),
    Alias(usize),
    Null,
}

/// The arguments after a launch, and what it printed.
pub struct Results {
    args: Vec<Named>,
    pub printed: String,
}

impl Launch {
    /// Reads what follows `run:`.
    pub fn parse(text: &str, program: &KernelFixture) -> Result<Self> {
        let mut words = words(text).peekable();
        let kernel =
            match (words.next_if(|w| !w.contains('=')), &program.program().module().kernels[..]) {
                (Some(name), _) => program.kernel_info(name).map_err(|error| anyhow!(error))?,
                (None, [only]) => only,
                (None, _) => bail!("name the kernel to run"),
            };
        let mut fields = words.map(field).collect::<Result<Vec<_>>>()?;
        let mut take =
            |name: &str| Some(fields.remove(fields.iter().position(|f| f.name == name)?));

        let mut grid = Grid::new(take("global").context("give `global=`")?.sizes()?);
        if let Some(local) = take("local") {
            grid = grid.local(local.sizes()?);
        }
        if let Some(offset) = take("offset") {
            grid = grid.offset(offset.sizes()?);
        }
        let seed = take("seed").map_or(Ok(0), |seed| seed.value.parse())?;
        let parse_arg = |(info, index): (&ArgInfo, u64)| {
            let field = take(&info.name).with_context(|| format!("give `{}=`", info.name))?;
            let mut random = Rng::with_seed(index << 48 ^ seed);
            field
                .argument(info, &kernel.args, &mut random)
                .with_context(|| format!("in `{}`", info.name))
        };
        let args = kernel.args.iter().zip(0..).map(parse_arg).collect::<Result<_>>()?;
        if let Some(spare) = fields.first() {
            bail!("the kernel has no argument `{}`", spare.name);
        }
        Ok(Self { kernel: kernel.name.clone(), grid, args })
    }

    pub fn run(&self, program: &KernelFixture) -> Result<Results> {
        let mut args = self.args.clone();
        let printed = program.try_run(&self.kernel, self.grid, &mut borrow(&mut args));
        Ok(Results { printed: printed.map_err(|error| anyhow!(error))?, args })
    }

    pub fn explain(&self, program: &KernelFixture) -> Result<Vec<Remark>> {
        let remarks = program.explain(&self.kernel, self.grid, &borrow(&mut self.args.clone()));
        remarks.map_err(|error| anyhow!(error))
    }
}

fn borrow(args: &mut [Named]) -> Vec<Arg<'_>> {
    let args = args.iter_mut().map(|arg| match &mut arg.data {
        Data::Buffer(bytes) => Arg::Output(bytes),
        Data::Value(bytes) => Arg::Value(bytes.clone()),
        Data::Local(size) => Arg::Local(*size),
        Data::Alias(index) => Arg::Alias(*index),
        Data::Null => Arg::Null,
    });
    args.collect()
}

impl Results {
    /// Checks what follows `expect:`.
    pub fn expect(&self, text: &str) -> Result<()> {
        for field in words(text).map(field) {
            let Field { name, element, value } = field?;
            let found = self.buffers().find(|(arg, _)| arg.name == name);
            let (arg, bytes) = found.with_context(|| format!("there is no buffer `{name}`"))?;
            let element = element.unwrap_or(arg.element);
            let wanted = element.parse(value, &mut Rng::with_seed(0))?;
            element
                .compare(&element.decode(bytes), &wanted)
                .with_context(|| format!("in `{name}`"))?;
        }
        Ok(())
    }

    /// Checks that every buffer is as the same launch left it elsewhere.
    pub fn compare(&self, wanted: &Self) -> Result<()> {
        for ((Named { name, element, .. }, found), (_, wanted)) in
            self.buffers().zip(wanted.buffers())
        {
            if found != wanted {
                let outcome = element.compare(&element.decode(found), &element.decode(wanted));
                outcome.with_context(|| format!("in `{name}`"))?;
            }
        }
        Ok(())
    }

    fn buffers(&self) -> impl Iterator<Item = (&Named, &Vec<u8>)> {
        self.args.iter().filter_map(|arg| match &arg.data {
            Data::Buffer(bytes) => Some((arg, bytes)),
            _ => None,
        })
    }
}

/// `name=value` or `name:type=value`.
struct Field<'t> {
    name: &'t str,
    element: Option<Element>,
    value: &'t str,
}

fn field(word: &str) -> Result<Field<'_>> {
    let (name, value) = word.split_once('=').with_context(|| format!("`{word}` has no `=`"))?;
    let Some((name, ty)) = name.split_once(':') else {
        return Ok(Field { name, element: None, value });
    };
    let element = Element::of(ty).with_context(|| format!("`{ty}` is no scalar type"))?;
    Ok(Field { name, element: Some(element), value })
}

impl Field<'_> {
    fn sizes(&self) -> Result<Vec<usize>> {
        let sizes: Result<_, _> = self.value.split(',').map(str::parse).collect();
        sizes.with_context(|| format!("in `{}`", self.name))
    }

    fn argument(&self, info: &ArgInfo, all: &[ArgInfo], random: &mut Rng) -> Result<Named> {
        let element = self.element.or_else(|| Element::of(&info.type_name));
        let mut bytes = || {
            let element = element.context("say what the numbers are, as in `name:int=`")?;
            anyhow::Ok(element.encode(&element.parse(self.value, random)?))
        };
        let data = match info.kind {
            ArgKind::Local => Data::Local(self.value.parse()?),
            ArgKind::Buffer(_) if self.value == "null" => Data::Null,
            ArgKind::Buffer(_) => match all.iter().position(|other| other.name == self.value) {
                Some(index) => Data::Alias(index),
                None => Data::Buffer(bytes()?),
            },
            _ => Data::Value(bytes()?),
        };
        let element = element.unwrap_or(Element { ty: Type::I8, signed: false });
        Ok(Named { name: info.name.clone(), element, data })
    }
}

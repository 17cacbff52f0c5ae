//! Reads workloads: `.cl` files whose `//!` lines say what to allocate and launch.
//! `docs/benchmarks.md` describes those lines.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::data::{Element, Fill};
use super::syntax::{Term, Variables, parse_terms};

/// One workload at one of its sizes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Case {
    /// `group/workload/size`.
    pub name: String,
    pub source: String,
    /// SPIR-V to build in place of the source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub il: Option<Vec<u8>>,
    pub options: String,
    pub buffers: Vec<Buffer>,
    pub launches: Vec<Launch>,
    /// The relative error allowed in results. With zero, every bit must agree.
    pub tolerance: f64,
    pub flops: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Buffer {
    pub name: String,
    pub role: Role,
    pub element: Element,
    pub count: usize,
    pub fill: Fill,
    /// Makes this an image.
    pub extent: Option<[usize; 3]>,
}

#[derive(Clone, Copy, PartialEq, strum::EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// Not checked: an input, or scratch space.
    In,
    Out,
    /// Checked, and restored before every run.
    InOut,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Launch {
    pub kernel: String,
    pub arguments: Vec<Operand>,
    pub global: Vec<usize>,
    pub local: Vec<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Operand {
    Buffer(usize),
    Value(Vec<u8>),
    LocalBytes(usize),
}

/// The cases of every `GROUP/NAME.cl` under `root`, in order of name.
pub fn load_all(root: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for group in sorted_entries(root)?.iter().filter(|path| path.is_dir()) {
        for file in sorted_entries(group)? {
            if file.extension().is_some_and(|extension| extension == "cl") {
                cases.extend(load(root, &file).with_context(|| file.display().to_string())?);
            }
        }
    }
    Ok(cases)
}

fn sorted_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

struct Directive<'a> {
    line: usize,
    keyword: &'a str,
    rest: &'a str,
}

impl Directive<'_> {
    fn is_size(&self) -> bool {
        matches!(self.keyword, "small" | "large")
    }
}

fn load(root: &Path, file: &Path) -> Result<Vec<Case>> {
    let source = String::from_utf8_lossy(&fs::read(file)?).into_owned();
    let workload = file.strip_prefix(root)?.with_extension("");
    let directives: Vec<_> = (1..)
        .zip(source.trim_start_matches('\u{feff}').lines())
        .filter_map(|(line, text)| {
            let text = text.strip_prefix("//!")?.trim();
            let (keyword, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            Some(Directive { line, keyword, rest })
        })
        .collect();
    ensure!(directives.iter().any(Directive::is_size), "no `//! small` or `//! large` line");

    let instantiate = |size: &Directive| {
        let name = format!("{}/{}", workload.display(), size.keyword);
        let mut reader = Reader {
            case: Case { name, source: source.clone(), ..Case::default() },
            variables: Variables::from([("K".into(), 1024.0), ("M".into(), 1048576.0)]),
        };
        for directive in [size].into_iter().chain(directives.iter().filter(|d| !d.is_size())) {
            reader.apply(directive).with_context(|| format!("line {}", directive.line))?;
        }
        let case = reader.case;
        ensure!(!case.launches.is_empty(), "no `//! run` line");
        ensure!(case.buffers.iter().any(|b| b.role != Role::In), "no `out` or `inout` to check");
        Ok(case)
    };
    directives.iter().filter(|directive| directive.is_size()).map(instantiate).collect()
}

struct Reader {
    case: Case,
    variables: Variables,
}

impl Reader {
    fn apply(&mut self, directive: &Directive) -> Result<()> {
        if directive.keyword == "options" {
            self.case.options = directive.rest.to_owned();
            return Ok(());
        }
        let terms = parse_terms(directive.rest)?;
        let (first, modifiers) = terms.split_first().context("the line is incomplete")?;
        match directive.keyword {
            "small" | "large" | "let" => {
                for term in &terms {
                    let (name, value) = term.assignment()?;
                    self.variables.insert(name.to_owned(), value.value(&self.variables)?);
                }
            }
            "run" => self.case.launches.push(self.launch(first, modifiers)?),
            "tolerance" => self.case.tolerance = first.value(&self.variables)?,
            "flops" => self.case.flops = Some(first.value(&self.variables)?),
            keyword => {
                let role = keyword.parse().ok().with_context(|| format!("unknown `{keyword}`"))?;
                self.case.buffers.push(self.buffer(role, first, modifiers)?);
            }
        }
        Ok(())
    }

    fn buffer(&self, role: Role, declaration: &Term, modifiers: &[Term]) -> Result<Buffer> {
        let (name, shape) = declaration.assignment()?;
        let (element, dimensions) = shape.numeric_call(&self.variables)?;
        let count = whole(dimensions.iter().product())?;
        let (element, name) = (element_named(element)?, name.to_owned());
        let mut buffer = Buffer { name, role, element, count, fill: Fill::Zero, extent: None };
        for modifier in modifiers {
            let (name, values) = modifier.numeric_call(&self.variables)?;
            match (name, &values[..]) {
                ("bits", []) => buffer.fill = Fill::Bits,
                ("random", &[low, high]) => buffer.fill = Fill::Random { step: 0.0, low, high },
                ("ramp", &[step, high]) => buffer.fill = Fill::Random { step, low: 0.0, high },
                ("image", &[w, h]) => buffer.extent = Some([whole(w)?, whole(h)?, 1]),
                ("image", &[w, h, d]) => buffer.extent = Some([whole(w)?, whole(h)?, whole(d)?]),
                _ => bail!("unknown `{name}` with {} arguments", values.len()),
            }
        }
        Ok(buffer)
    }

    fn launch(&self, call: &Term, modifiers: &[Term]) -> Result<Launch> {
        let (kernel, arguments) = call.call()?;
        let arguments = arguments.iter().map(|term| self.operand(term)).collect::<Result<_>>()?;
        let mut launch = Launch { kernel: kernel.into(), arguments, global: vec![], local: vec![] };
        for modifier in modifiers {
            let (name, values) = modifier.numeric_call(&self.variables)?;
            let sizes = values.into_iter().map(whole).collect::<Result<_>>()?;
            match name {
                "global" => launch.global = sizes,
                "local" => launch.local = sizes,
                _ => bail!("unknown `{name}`"),
            }
        }
        ensure!(!launch.global.is_empty(), "no `global(...)`");
        // As hosts do, cover the problem with whole groups, and leave the rest to the kernel's guard.
        for (global, &local) in launch.global.iter_mut().zip(&launch.local) {
            *global = global.next_multiple_of(local);
        }
        Ok(launch)
    }

    fn operand(&self, term: &Term) -> Result<Operand> {
        if let Term::Name(name) = term {
            let index = self.case.buffers.iter().position(|buffer| buffer.name == *name);
            return index.map(Operand::Buffer).with_context(|| format!("no buffer `{name}`"));
        }
        let (name, values) = term.numeric_call(&self.variables)?;
        Ok(match (name, &values[..]) {
            ("local", &[bytes]) => Operand::LocalBytes(whole(bytes)?),
            _ => Operand::Value(element_named(name)?.encode(values.len(), |index| values[index])),
        })
    }
}

fn element_named(name: &str) -> Result<Element> {
    name.parse().ok().with_context(|| format!("`{name}` is not a scalar type"))
}

fn whole(value: f64) -> Result<usize> {
    let fits = (1.0..=f64::from(u32::MAX)).contains(&value) && value.fract() == 0.0;
    ensure!(fits, "{value} is not a size: a whole number from 1 to {}", u32::MAX);
    Ok(value as usize)
}

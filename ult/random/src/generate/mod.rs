//! Writes a random kernel, with its launch, as a file test.
//!
//! The kernel is fully defined and free of races, so every engine must give the same bits. It
//! departs from the specification only as GPU code does: work-items may return before a barrier.
//!
//! Each seed first draws its own weights for the features, and switches many off. So some kernels
//! are plain enough for the vectoriser's best paths, and others mix everything.

mod addressing;
mod barriers;
mod control;
mod expression;
mod idioms;
mod index;
mod memory;
mod range;
mod regular;
mod statement;
mod sub_groups;
mod types;

use std::collections::HashMap;
use std::fmt::{Display, Write};

use fastrand::Rng;

use index::{Index, Items};
use memory::Array;
use range::Range;
use types::{RECORDS, Ty};

/// Appends a formatted line to the function being written.
macro_rules! emit {
    ($generator:expr, $($format:tt)+) => {{
        let line = format!($($format)+);
        $generator.line(&line)
    }};
}
use emit;

/// The functions that every kernel may call. NaNs differ in their bits, so these hide them.
const PRELUDE: &str = "\
uint float_bits(float x) { return x != x ? 1 : as_uint(x); }
ulong double_bits(double x) { return x != x ? 1 : as_ulong(x); }
uint fold(ulong x) { return (uint)x ^ (uint)(x >> 32); }
";

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Ty,
    writable: bool,
}

/// Somewhere that a jump statement can go.
#[derive(Clone)]
struct Exit {
    statement: String,
    /// Whether the jump would pass a barrier, so that all of a group must take it or none.
    convergent: bool,
}

/// What holds at a point in the kernel. A block gives back the scope that it started with.
#[derive(Clone)]
struct Scope {
    items: Items,
    variables: Vec<Variable>,
    indices: Vec<Index>,
    arrays: Vec<Array>,
    exits: Vec<Exit>,
    /// Whether the work-items of a group that have not returned are all here, or none is.
    convergent: bool,
    /// Whether a barrier may stand here. Then this is convergent, and so is every exit.
    allows_barriers: bool,
    allows_sub_groups: bool,
    in_helper: bool,
    /// The most times that a work-item gets here.
    trips: usize,
    depth: usize,
}

/// A kernel argument.
struct Parameter {
    name: String,
    declaration: String,
    /// What a `run:` line gives it. For a buffer, this depends on how far the kernel reaches.
    value: Argument,
}

enum Argument {
    Fixed(String),
    /// The same buffer as another argument.
    Alias(String),
    Random {
        word: Ty,
        count: usize,
    },
    Buffer {
        word: Ty,
        words_per_element: usize,
    },
}

struct Generator {
    rng: Rng,
    range: Range,
    /// Whether the language is OpenCL C 3.0.
    modern: bool,
    /// Whether work-items may return early. Functions of the whole group need all of it.
    returns_early: bool,
    /// The weight of each choice, by the name of its menu.
    weights: HashMap<&'static str, Vec<u32>>,
    parameters: Vec<Parameter>,
    /// How many elements each buffer needs.
    lengths: HashMap<String, usize>,
    /// The scope at the start of a function, and the lines that declare it.
    prologue: Option<(Scope, String)>,
    scope: Scope,
    /// Helper functions and tables.
    preamble: String,
    body: String,
    /// How many more statements to write.
    budget: usize,
    names: usize,
}

pub fn generate(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    if seed % 4 == 3 {
        return regular::generate(seed, rng);
    }
    let (modern, with_groups) = (rng.u32(..3) == 0, rng.u32(..5) != 0);
    let range = Range::random(&mut rng, with_groups, modern);
    let scope = Scope {
        items: vec![true; range.items()].into(),
        variables: Vec::new(),
        indices: Vec::new(),
        arrays: Vec::new(),
        exits: Vec::new(),
        convergent: true,
        allows_barriers: with_groups && rng.bool(),
        allows_sub_groups: range.local.is_some() && rng.u32(..3) == 0,
        in_helper: false,
        trips: 1,
        depth: 0,
    };
    let mut generator = Generator {
        budget: [2, 4, 6, 10, 14, 20, 30][rng.usize(..7)],
        returns_early: rng.u32(..3) != 0,
        rng,
        range,
        modern,
        weights: HashMap::new(),
        parameters: Vec::new(),
        lengths: HashMap::new(),
        prologue: None,
        scope,
        preamble: String::new(),
        body: String::new(),
        names: 0,
    };
    generator.kernel();
    generator.finish(seed)
}

impl Generator {
    fn kernel(&mut self) {
        let uses_groups =
            self.scope.allows_barriers || self.range.local.is_some() && self.one_in(3);
        self.declare_ids(uses_groups);
        self.declare_scalars();
        self.declare_buffers();
        if self.scope.allows_sub_groups && self.one_in(4) {
            self.declare_polled_flag();
        }
        self.prologue = Some((self.scope.clone(), self.body.clone()));
        self.line("uint hash = 0;");
        if self.scope.allows_sub_groups && self.one_in(3) {
            self.declare_sub_group_memory();
        }
        if self.scope.allows_barriers {
            self.declare_tiles();
        }
        if self.returns_early && self.rng.bool() {
            self.guard_kernel();
        }
        while self.budget > 0 {
            self.statement();
        }
        if self.scope.allows_barriers && self.returns_early && self.one_in(4) {
            self.ragged_barrier_loop();
        }
        self.hash_new_since(0, 0);
        self.store_hash();
    }

    fn finish(mut self, seed: u64) -> String {
        let mut text = format!("// GivenRandomKernel{seed}WhenRunningThenAllEnginesAgree\n");
        if self.modern {
            text += "// options: -cl-std=CL3.0\n";
        }
        for record in &RECORDS {
            let fields = record.fields.iter().map(|(name, ty)| format!("{ty} {name}; "));
            _ = writeln!(
                text,
                "typedef struct {{ {}}} {};",
                fields.collect::<String>(),
                record.name
            );
        }
        // One parameter a line, so that shrinking can drop any but the first.
        let list = |item: fn(&Parameter) -> &str| {
            self.parameters.iter().map(item).collect::<Vec<_>>().join(" \\\n    , ")
        };
        let (declarations, names) = (list(|p| &p.declaration), list(|p| &p.name));
        _ = write!(
            text,
            "#define PARAMETERS {declarations} \\\n\n#define ARGUMENTS {names} \\\n\n"
        );
        text += PRELUDE;
        text += &indented(&self.preamble);
        if let Some([x, y, z]) = self.range.local.filter(|_| !self.modern && self.rng.u32(..8) == 0)
        {
            _ = writeln!(text, "__attribute__((reqd_work_group_size({x}, {y}, {z})))");
        }
        if self.scope.allows_sub_groups && self.rng.bool() {
            _ = writeln!(
                text,
                "__attribute__((intel_reqd_sub_group_size({})))",
                self.any(&[8, 32])
            );
        }
        text += &indented(&format!("kernel void random(PARAMETERS) {{\n{}}}\n", self.body));
        _ = write!(text, "// run: {} seed={seed}", self.range);
        for Parameter { name, value, .. } in &self.parameters {
            _ = match value {
                Argument::Fixed(value) | Argument::Alias(value) => write!(text, " {name}={value}"),
                Argument::Random { word, count } => write!(text, " {name}:{word}=[?*{count}]"),
                Argument::Buffer { word, words_per_element } => {
                    let words = self.length_of(name) * words_per_element;
                    // A whole number of 128-byte lines ends right at a page that faults.
                    let unit = if seed.is_multiple_of(4) { 1 } else { 1024 / word.bits as usize };
                    write!(text, " {name}:{word}=[?*{}]", words.next_multiple_of(unit))
                }
            };
        }
        text + "\n"
    }

    /// How many elements a buffer needs, through any of its names.
    fn length_of(&self, buffer: &str) -> usize {
        let names = self.parameters.iter().filter(|parameter| {
            parameter.name == buffer
                || matches!(&parameter.value, Argument::Alias(other) if other == buffer)
        });
        names.filter_map(|parameter| self.lengths.get(&parameter.name)).copied().max().unwrap_or(1)
    }

    fn line(&mut self, line: &str) {
        self.body += line;
        self.body.push('\n');
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn parameter(&mut self, ty: impl Display, name: &str, value: Argument) {
        self.parameters.push(Parameter {
            name: name.into(),
            declaration: format!("{ty} {name}"),
            value,
        });
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn any<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// One of `choices`, by this seed's variation on their usual weights. The first is never off.
    fn choose<T: Copy>(&mut self, menu: &'static str, choices: &[(u32, T)]) -> T {
        let rng = &mut self.rng;
        let weights = self.weights.entry(menu).or_insert_with(|| {
            let vary = |(index, &(weight, _)): (usize, &(u32, T))| {
                weight * [0, 0, 1, 1, 1, 4][rng.usize(if index == 0 { 2..6 } else { 0..6 })]
            };
            choices.iter().enumerate().map(vary).collect()
        });
        let mut roll = rng.u32(..weights.iter().sum::<u32>());
        let chosen = weights
            .iter()
            .position(|&weight| roll.checked_sub(weight).map(|rest| roll = rest).is_none());
        choices[chosen.expect("the roll is below the sum")].1
    }

    /// Runs `inner` in a scope of its own.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = inner(self);
        self.scope = outer;
        result
    }
}

fn indented(code: &str) -> String {
    let mut depth = 0;
    let indent = |line: &str| {
        depth -= usize::from(line.starts_with('}'));
        let line = format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with("{\n"));
        line
    };
    code.lines().map(indent).collect()
}

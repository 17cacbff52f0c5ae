//! Reads the index of the library that the build script writes. Its formats are described there.

use std::str::Split;

use gantry_cpp::Version;

macro_rules! generated {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

pub const PUBLIC_HEADER: &[u8] = include_bytes!("../../../builtins/public.h");
/// The declarations that the headers make.
pub static PRELUDE: &str = generated!("prelude.cl");
static DEFINITIONS: &str = generated!("definitions.cl");
static FUNCTIONS: &str = generated!("functions.tsv");
static TABLES: &str = generated!("tables.tsv");

/// A function or a table, preprocessed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Definition {
    start: u32,
    end: u32,
}

impl Definition {
    fn read(fields: &mut Split<'_, char>) -> Option<Self> {
        Some(Self { start: fields.next()?.parse().ok()?, end: fields.next()?.parse().ok()? })
    }

    pub fn text(self) -> &'static str {
        &DEFINITIONS[self.start as usize..self.end as usize]
    }
}

/// The vector lengths that a function is applied to, lane by lane.
#[derive(Clone, Copy)]
pub enum Lengths {
    Only(u8),
    Any,
}

pub struct Overload {
    pub name: &'static str,
    /// A bit for each of [`Version::ALL`].
    versions: u8,
    pub lengths: Lengths,
    pub definition: Definition,
    types: Split<'static, char>,
}

impl Overload {
    fn read(line: &'static str) -> Option<Self> {
        let mut fields = line.split('\t');
        let (name, versions) = (fields.next()?, fields.next()?.parse().ok()?);
        let lengths = fields.next()?.parse().map_or(Lengths::Any, Lengths::Only);
        Some(Self {
            name,
            versions,
            lengths,
            definition: Definition::read(&mut fields)?,
            types: fields,
        })
    }

    pub fn is_in(&self, version: Version) -> bool {
        (0..).zip(Version::ALL).any(|(bit, it)| it == version && self.versions >> bit & 1 != 0)
    }

    /// The result's, then each parameter's.
    pub fn types(&self) -> impl Iterator<Item = &'static str> {
        self.types.clone()
    }
}

pub fn all_overloads() -> impl Iterator<Item = Overload> {
    FUNCTIONS.lines().filter_map(Overload::read)
}

/// Bisects the text itself, so that a process has nothing to load first.
pub fn overloads(name: &[u8]) -> impl Iterator<Item = Overload> {
    let (text, key) = (FUNCTIONS.as_bytes(), [name, b"\t"].concat());
    // Both are always the starts of lines.
    let (mut low, mut high) = (0, text.len());
    while low < high {
        let start = memchr::memrchr(b'\n', &text[..low.midpoint(high)]).map_or(0, |at| at + 1);
        if text[start..] < key[..] {
            low = start + memchr::memchr(b'\n', &text[start..]).map_or(0, |at| at + 1);
        } else {
            high = start;
        }
    }
    FUNCTIONS[low..]
        .lines()
        .take_while(move |line| line.as_bytes().starts_with(&key))
        .filter_map(Overload::read)
}

/// The functions that a program can call, with repeats.
pub fn public_names(version: Version) -> impl Iterator<Item = &'static str> {
    let visible = all_overloads().filter(move |it| it.is_in(version) && !it.name.starts_with("__"));
    visible.map(|overload| overload.name)
}

pub fn tables() -> impl Iterator<Item = (&'static str, Definition)> {
    TABLES.lines().filter_map(|line| {
        let mut fields = line.split('\t');
        Some((fields.next()?, Definition::read(&mut fields)?))
    })
}

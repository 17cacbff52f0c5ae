//! Source files, and where each token came from.

use std::sync::{Arc, OnceLock};

use crate::Symbol;

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Where a token is spelled, and which macro expansion brought it from there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Loc {
    /// Files take consecutive ranges of offsets, from 1. The default location is in no file.
    pub(crate) offset: u32,
    /// From 1; 0 for none.
    pub(crate) expansion: u32,
}

/// A file's bytes, with trigraphs replaced and lines spliced.
pub struct Text {
    pub bytes: Vec<u8>,
    splices: Vec<u32>,
    line_starts: OnceLock<Vec<u32>>,
}

impl Text {
    pub fn new(raw: &[u8]) -> Self {
        let mut rest = raw.strip_prefix(BYTE_ORDER_MARK).unwrap_or(raw);
        let (mut bytes, mut splices) = (Vec::with_capacity(rest.len()), Vec::new());
        while let Some(found) = memchr::memchr3(b'\\', b'\r', b'?', rest) {
            bytes.extend_from_slice(&rest[..found]);
            let (byte, length) = match rest[found..] {
                [b'\r', b'\n', ..] => (b'\n', 2),
                [b'\r', ..] => (b'\n', 1),
                [b'?', b'?', third, ..] => trigraph(third).map_or((b'?', 1), |byte| (byte, 3)),
                _ => (rest[found], 1),
            };
            rest = &rest[found + length..];
            match line_end(rest).filter(|_| byte == b'\\') {
                Some(length) => {
                    rest = &rest[length..];
                    splices.push(bytes.len() as u32);
                }
                None => bytes.push(byte),
            }
        }
        bytes.extend_from_slice(rest);
        Self { bytes, splices, line_starts: OnceLock::new() }
    }

    /// Where each line starts, as the lines were before splicing.
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let newlines = memchr::memchr_iter(b'\n', &self.bytes).map(|at| at as u32 + 1);
            let mut starts: Vec<u32> = [0].into_iter().chain(newlines).collect();
            starts.extend(&self.splices);
            starts.sort();
            starts
        })
    }

    fn line_index(&self, at: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= at) - 1
    }
}

fn trigraph(third: u8) -> Option<u8> {
    memchr::memchr(third, b"=/'()!<>-").map(|index| b"#\\^[]|{}~"[index])
}

/// The length of the blanks and the line ending that start `text`, if they do.
fn line_end(text: &[u8]) -> Option<usize> {
    let blanks = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match text[blanks..] {
        [b'\r', b'\n', ..] => Some(blanks + 2),
        [b'\r' | b'\n', ..] => Some(blanks + 1),
        _ => None,
    }
}

/// One inclusion of a file.
struct File {
    text: Arc<Text>,
    base: u32,
    included_at: Option<Loc>,
    /// The file's own name, then one for each `#line`.
    numberings: Vec<Numbering>,
}

struct Numbering {
    from_index: usize,
    first_line: u32,
    name: Symbol,
}

struct Expansion {
    name: Symbol,
    call: Loc,
    /// The offset of the outermost call.
    root: u32,
}

/// A place in a file, as `#line` would have it.
#[derive(Clone, Copy, Debug)]
pub struct Position<'a> {
    pub file: Symbol,
    pub line: u32,
    /// Bytes from the start of the line.
    pub column: usize,
    pub line_text: &'a [u8],
    pub included_at: Option<Loc>,
}

#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
    expansions: Vec<Expansion>,
}

impl Sources {
    pub(crate) fn file_count(&self) -> usize {
        self.files.len()
    }

    /// The offset that the next file will start at.
    pub(crate) fn end(&self) -> usize {
        self.files.last().map_or(1, |file| file.base as usize + file.text.bytes.len() + 1)
    }

    /// Gives the offset of the file's first byte.
    pub(crate) fn add_file(&mut self, name: Symbol, text: Arc<Text>, from: Option<Loc>) -> u32 {
        let base = self.end() as u32;
        let numberings = vec![Numbering { from_index: 0, first_line: 1, name }];
        self.files.push(File { text, base, included_at: from, numberings });
        base
    }

    /// Numbers the line after the one that holds `loc`, and renames the file from there on.
    pub(crate) fn renumber(&mut self, loc: Loc, first_line: u32, name: Option<Symbol>) {
        let Some(index) = self.file_index(loc) else { return };
        let file = &mut self.files[index];
        let from_index = file.text.line_index(loc.offset - file.base) + 1;
        let name = name.unwrap_or(file.numberings[file.numberings.len() - 1].name);
        file.numberings.push(Numbering { from_index, first_line, name });
    }

    pub(crate) fn add_expansion(&mut self, name: Symbol, call: Loc) -> u32 {
        self.expansions.push(Expansion { name, call, root: self.root(call).offset });
        self.expansions.len() as u32
    }

    fn expansion(&self, loc: Loc) -> Option<&Expansion> {
        self.expansions.get((loc.expansion as usize).checked_sub(1)?)
    }

    /// The macro whose body holds `loc`, and where it was called.
    pub fn expanded_from(&self, loc: Loc) -> Option<(Symbol, Loc)> {
        self.expansion(loc).map(|expansion| (expansion.name, expansion.call))
    }

    /// The outermost macro call that led to `loc`, or `loc` itself.
    pub fn root(&self, loc: Loc) -> Loc {
        self.expansion(loc).map_or(loc, |expansion| Loc { offset: expansion.root, expansion: 0 })
    }

    fn file_index(&self, loc: Loc) -> Option<usize> {
        self.files.partition_point(|file| file.base <= loc.offset).checked_sub(1)
    }

    /// Where the token is spelled.
    pub fn position(&self, loc: Loc) -> Option<Position<'_>> {
        let File { text, base, included_at, numberings } = &self.files[self.file_index(loc)?];
        let at = loc.offset - base;
        let (index, starts) = (text.line_index(at), text.line_starts());
        let end = starts.get(index + 1).map_or(text.bytes.len(), |&end| end as usize);
        let line_text = &text.bytes[starts[index] as usize..end];
        let numbering = &numberings[numberings.partition_point(|it| it.from_index <= index) - 1];
        Some(Position {
            file: numbering.name,
            line: numbering.first_line.saturating_add((index - numbering.from_index) as u32),
            column: (at - starts[index]) as usize,
            line_text: line_text.strip_suffix(b"\n").unwrap_or(line_text),
            included_at: *included_at,
        })
    }
}

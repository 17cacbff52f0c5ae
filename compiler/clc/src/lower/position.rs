//! The source positions and names that item code carries.

use std::sync::Arc;

use gantry_cpp::{Loc, Symbol};
use gantry_ir::Pos;
use rustc_hash::FxHashMap;

use crate::Unit;

/// Turns locations into positions, numbering the files as it meets them.
pub struct Positions<'a> {
    unit: &'a Unit,
    pub files: Vec<Symbol>,
    numbers: FxHashMap<Symbol, usize>,
    last: (Loc, Pos),
}

impl<'a> Positions<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self {
            unit,
            files: Vec::new(),
            numbers: FxHashMap::default(),
            last: (Loc::default(), Pos::NONE),
        }
    }

    pub(super) fn spelling(&self, name: Symbol) -> Option<Arc<str>> {
        (name != Symbol::EMPTY).then(|| self.unit.symbols.text(name).into())
    }

    pub(super) fn of(&mut self, loc: Loc) -> Pos {
        let root = self.unit.sources.root(loc);
        if root != self.last.0
            && let Some(position) = self.unit.sources.position(root)
        {
            let file = *self.numbers.entry(position.file).or_insert_with(|| {
                self.files.push(position.file);
                self.files.len() - 1
            });
            let narrow = |number: usize| u16::try_from(number).unwrap_or(u16::MAX);
            self.last = (
                root,
                Pos {
                    file: narrow(file),
                    line: position.line,
                    column: narrow(position.column + 1),
                },
            );
        }
        self.last.1
    }
}

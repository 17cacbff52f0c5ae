//! Interned spellings.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// The spelling of a name or a literal. Symbols are numbered from 0 without gaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// The empty spelling.
    pub const EMPTY: Self = Self(0);

    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Symbols {
    bytes: Vec<u8>,
    /// Symbol `i` is `bytes[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Symbol>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self {
            bytes: Vec::with_capacity(4096),
            bounds: vec![0],
            table: HashTable::with_capacity(512),
        };
        symbols.intern(b"");
        symbols
    }
}

fn spelling<'a>(bytes: &'a [u8], bounds: &[u32], symbol: Symbol) -> &'a [u8] {
    &bytes[bounds[symbol.index()] as usize..bounds[symbol.index() + 1] as usize]
}

impl Symbols {
    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        if let Some(symbol) = self.find(text) {
            return symbol;
        }
        let symbol = Symbol::new(self.count());
        self.bytes.extend_from_slice(text);
        self.bounds.push(self.bytes.len() as u32);
        let hash =
            |&symbol: &_| FxBuildHasher.hash_one(spelling(&self.bytes, &self.bounds, symbol));
        self.table.insert_unique(hash(&symbol), symbol, hash);
        symbol
    }

    pub fn find(&self, text: &[u8]) -> Option<Symbol> {
        self.table.find(FxBuildHasher.hash_one(text), |&symbol| &self[symbol] == text).copied()
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(&self[symbol])
    }
}

impl Index<Symbol> for Symbols {
    type Output = [u8];

    fn index(&self, symbol: Symbol) -> &[u8] {
        spelling(&self.bytes, &self.bounds, symbol)
    }
}

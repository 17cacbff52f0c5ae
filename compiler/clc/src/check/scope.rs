//! What names mean.

use std::sync::Arc;

use gantry_cpp::{Loc, Symbol, Symbols};
use gantry_ir::FuncId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::overload::Candidate;
use super::{Checker, Dialect, Result};
use crate::library;
use crate::parse::Keyword;
use crate::tree::{ExprId, VarId};
use crate::types::{self, RecordId, Scalar, Type};

#[derive(Clone, Copy)]
pub enum Binding {
    Typedef(Type),
    Variable(VarId),
    Enumerator(ExprId),
    /// The functions of this name.
    Functions,
    /// Its declaration had an error, so its uses report none.
    Poisoned,
}

#[derive(Clone, Copy)]
pub enum Tag {
    Record(RecordId),
    Enum(Scalar),
}

#[derive(Clone, Copy)]
struct Entry<T> {
    meaning: T,
    /// The predefined type names are at depth 0, so a program may reuse them.
    depth: u32,
    loc: Loc,
}

#[derive(Clone, Copy)]
struct Name {
    keyword: Option<Keyword>,
    ordinary: Option<Entry<Binding>>,
    tag: Option<Entry<Tag>>,
}

#[derive(Default)]
pub struct Scopes {
    /// By symbol.
    names: Vec<Name>,
    /// What inner scopes have replaced.
    shadowed: Vec<(Symbol, Name)>,
    /// Where each open block's part of `shadowed` starts.
    blocks: Vec<usize>,
    pub(super) functions: FxHashMap<Symbol, SmallVec<[FuncId; 1]>>,
    /// The variables that have linkage.
    pub(super) linked: FxHashMap<Symbol, VarId>,
    /// The library's overloads of each name that has been called.
    pub(super) builtins: FxHashMap<Symbol, Arc<[Candidate]>>,
}

impl Scopes {
    /// Classifies the symbols that are new since the last call.
    pub fn learn(&mut self, symbols: &Symbols, dialect: Dialect) {
        let new = (self.names.len()..symbols.count()).map(|index| {
            let text = &symbols[Symbol::new(index)];
            let is_word = matches!(text.first(), Some(b'_' | b'a'..=b'z'));
            let keyword = is_word.then(|| Keyword::of(text, dialect)).flatten();
            let kind = is_word.then(|| types::predefined(text)).flatten();
            let meaning = kind.map(|kind| Binding::Typedef(kind.into()));
            let ordinary = meaning.map(|meaning| Entry { meaning, depth: 0, loc: Loc::default() });
            Name { keyword, ordinary, tag: None }
        });
        self.names.extend(new);
    }

    pub fn keyword(&self, name: Symbol) -> Option<Keyword> {
        self.names[name.index()].keyword
    }

    pub fn binding(&self, name: Symbol) -> Option<Binding> {
        self.names[name.index()].ordinary.map(|entry| entry.meaning)
    }

    fn depth(&self) -> u32 {
        1 + self.blocks.len() as u32
    }

    pub fn at_file_scope(&self) -> bool {
        self.blocks.is_empty()
    }

    /// What the innermost scope itself binds the name to.
    pub fn own_binding(&self, name: Symbol) -> Option<(Binding, Loc)> {
        let entry =
            self.names[name.index()].ordinary.filter(|entry| entry.depth == self.depth())?;
        Some((entry.meaning, entry.loc))
    }

    /// The tag, where it was declared, and whether the innermost scope declared it.
    pub fn tag(&self, name: Symbol) -> Option<(Tag, Loc, bool)> {
        let entry = self.names[name.index()].tag?;
        Some((entry.meaning, entry.loc, entry.depth == self.depth()))
    }

    fn change(&mut self, name: Symbol) -> &mut Name {
        if !self.at_file_scope() {
            self.shadowed.push((name, self.names[name.index()]));
        }
        &mut self.names[name.index()]
    }

    pub fn bind(&mut self, name: Symbol, meaning: Binding, loc: Loc) {
        self.change(name).ordinary = Some(Entry { meaning, depth: self.depth(), loc });
    }

    pub fn bind_tag(&mut self, name: Symbol, meaning: Tag, loc: Loc) {
        self.change(name).tag = Some(Entry { meaning, depth: self.depth(), loc });
    }

    pub fn enter(&mut self) {
        self.blocks.push(self.shadowed.len());
    }

    pub fn leave(&mut self) {
        let start = self.blocks.pop().expect("a scope is open");
        for (name, old) in self.shadowed.drain(start..).rev() {
            self.names[name.index()] = old;
        }
    }
}

impl Checker<'_> {
    /// Binds a name that the innermost scope must not have yet.
    pub fn bind_new(&mut self, name: Symbol, meaning: Binding, loc: Loc) -> Result<()> {
        match self.scopes.own_binding(name) {
            None | Some((Binding::Poisoned, _)) => {
                self.scopes.bind(name, meaning, loc);
                Ok(())
            }
            Some((_, old)) => Err(self.redefinition(name, loc, old)),
        }
    }

    /// Adds "did you mean" to the last error, if a visible name that `wanted` accepts is close.
    pub fn suggest_name(&mut self, name: Symbol, wanted: impl Fn(Binding) -> bool) {
        let (symbols, scopes, version) = (self.symbols, &*self.scopes, self.dialect.version);
        let declared = (0..symbols.count()).map(Symbol::new);
        let declared = declared.filter(|&it| scopes.binding(it).is_some_and(&wanted));
        let mut names: Vec<_> = declared.map(|symbol| symbols.text(symbol)).collect();
        if wanted(Binding::Functions) {
            for name in library::public_names(version) {
                names.push(name.into());
            }
        }
        if wanted(Binding::Typedef(Scalar::Int.into())) {
            names.extend(types::numeric_names().map(Into::into));
        }
        self.suggest(name, &names);
    }

    pub(super) fn suggest(&mut self, name: Symbol, names: &[impl AsRef<str>]) {
        const LONGEST_NAME: usize = 100;
        let text = self.symbols.text(name);
        let most = text.len() / 3;
        let near = names.iter().map(AsRef::as_ref);
        let near =
            near.filter(|it| it.len() <= LONGEST_NAME && it.len().abs_diff(text.len()) <= most);
        let best = near.map(|it| (strsim::osa_distance(&text, it), it)).min_by_key(|it| it.0);
        if let Some((_, best)) = best.filter(|&(distance, _)| (1..=most).contains(&distance)) {
            self.diagnostics.help(format!("did you mean '{best}'?"));
        }
    }
}

//! The built-in library, compiled a definition at a time as programs reach it.
//!
//! A build borrows a [`Library`] and gives it back with what it compiled, for later builds. Builds
//! that overlap in time use separate ones, so none waits for another.

mod index;

use cranelift_entity::SecondaryMap;
use gantry_cpp::{Diagnostics, Preprocessor, Token, Warnings};
use gantry_ir::{FuncId, Function, Global, GlobalId, Module, Space};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

pub use self::index::{Definition, Lengths, Overload, PUBLIC_HEADER, overloads, public_names};
use crate::check::{Checker, Dialect, Scopes};
use crate::tree::Program;
use crate::{assemble, lower, parse, report};

/// A function of the library, for pointers to certain address spaces.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub definition: Definition,
    /// One for each pointer parameter. Without them, the parameters are as written.
    pub spaces: SmallVec<[Space; 4]>,
}

pub struct Library {
    dialect: Dialect,
    preprocessor: Preprocessor,
    program: Program,
    scopes: Scopes,
    lowered: SecondaryMap<FuncId, Option<Box<Function>>>,
    unread_tables: Vec<(&'static str, Definition)>,
}

/// Those not in use, without and with relaxed math. Nobody waits for the lock, since a process
/// may fork while another thread holds it.
static IDLE: [Mutex<Vec<Library>>; 2] = [const { Mutex::new(Vec::new()) }; 2];
const MOST_IDLE: usize = 4;

impl Library {
    fn new(relaxed_math: bool) -> Self {
        let mut library = Self {
            dialect: Dialect::of_library(relaxed_math),
            preprocessor: Preprocessor::verbatim(Diagnostics::new(Warnings::Errors)),
            program: Program::default(),
            scopes: Scopes::default(),
            lowered: SecondaryMap::new(),
            unread_tables: index::tables().collect(),
        };
        library.read(index::PRELUDE, None);
        library
    }

    pub fn borrow<T>(
        relaxed_math: bool,
        job: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        let idle = || IDLE[usize::from(relaxed_math)].try_lock();
        let known = idle().and_then(|mut idle| idle.pop());
        let mut library = known.unwrap_or_else(|| Self::new(relaxed_math));
        let result = job(&mut library)?;
        if let Some(mut idle) = idle().filter(|idle| idle.len() < MOST_IDLE) {
            idle.push(library);
        }
        Ok(result)
    }

    /// Checks some text, after the tables that it names.
    fn read(&mut self, text: &str, defining: Option<FuncId>) {
        let mut tokens = Vec::<Token>::new();
        let end = self.preprocessor.run("<library>", text.as_bytes(), &mut tokens);
        tokens.push(end);
        let symbols = &self.preprocessor.symbols;
        let named: Vec<_> = self
            .unread_tables
            .extract_if(.., |it| symbols.find(it.0.as_bytes()).is_some())
            .collect();
        named.iter().for_each(|(_, table)| self.read(table.text(), None));

        let Preprocessor { symbols, diagnostics, .. } = &mut self.preprocessor;
        let mut checker =
            Checker::new(symbols, &mut self.program, &mut self.scopes, diagnostics, self.dialect);
        checker.defining = defining;
        parse::parse(&tokens, checker);
    }

    pub fn declare(&mut self, instance: &Instance) -> FuncId {
        self.program.builtin(instance)
    }

    /// Fails with a log if the definition has an error.
    pub fn function(&mut self, id: FuncId) -> Result<&Function, String> {
        if let (None, Some(instance)) = (&self.lowered[id], &self.program.functions[id].builtin) {
            self.read(instance.definition.text(), Some(id));
        }
        let Preprocessor { diagnostics, sources, symbols, .. } = &self.preprocessor;
        if diagnostics.has_errors() {
            let log = report::render(diagnostics, sources, symbols);
            return Err(format!("internal compiler error in a built-in function:\n{log}"));
        }
        let lower = || Box::new(lower::function(&self.program, id, &mut Default::default()));
        Ok(self.lowered[id].get_or_insert_with(lower))
    }

    pub fn global(&self, id: GlobalId) -> &Global {
        &self.program.globals[id]
    }
}

/// Compiles every definition in the library, which no program does. Fails with the first log.
pub fn compile_library(relaxed_math: bool) -> Result<Module, String> {
    let mut seen = FxHashSet::default();
    let definitions = index::all_overloads().map(|it| it.definition).filter(|&it| seen.insert(it));
    let instances: Vec<_> =
        definitions.map(|definition| Instance { definition, spaces: SmallVec::new() }).collect();
    assemble::builtins(&mut Library::new(relaxed_math), &instances)
}

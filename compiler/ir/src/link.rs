//! Joins modules into one, matching functions and variables by name.

mod complete;

use std::collections::hash_map::Entry;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::verify::list;
use crate::{Function, Global, Inst, Linkage, Module, Op};
pub use complete::check_complete;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("error: '{0}' is defined more than once")]
    Duplicate(String),
    #[error("error: '{name}' is declared both as {first} and as {second}")]
    Mismatch { name: String, first: String, second: String },
    #[error("{place}error: '{name}' is used by '{user}', but never defined")]
    Undefined { place: String, name: String, user: String },
    #[error("{place}error: OpenCL C forbids recursion: {}", .cycle.join(" calls "))]
    Recursion { place: String, cycle: Vec<String> },
}

/// Joins modules. What none of them defines stays an import.
pub fn link(modules: Vec<Module>) -> Result<Module, Vec<LinkError>> {
    let mut errors = Vec::new();
    let mut linked = Module::default();
    let (mut functions, mut globals) = (Symbols::default(), Symbols::default());
    let (mut file_ids, mut kernel_names) = (FxHashMap::default(), FxHashSet::default());
    for module in modules {
        let function_ids = functions.declare(&module.functions, &mut errors);
        let global_ids = globals.declare(&module.globals, &mut errors);
        let file_id = |name| {
            *file_ids.entry(name).or_insert_with_key(|name: &String| {
                linked.files.push(name.clone());
                u16::try_from(linked.files.len() - 1).unwrap_or(u16::MAX)
            })
        };
        let files: Vec<u16> = module.files.into_iter().map(file_id).collect();

        for (id, mut func) in module.functions {
            for Inst { op, pos, .. } in func.insts.values_mut() {
                match op {
                    Op::Call(callee) => *callee = function_ids[*callee],
                    Op::GlobalAddr(global) => *global = global_ids[*global],
                    _ => {}
                }
                if pos.line != 0 {
                    pos.file = files.get(usize::from(pos.file)).copied().unwrap_or(u16::MAX);
                }
            }
            functions.define(function_ids[id], func, &mut errors);
        }
        for (id, mut global) in module.globals {
            global.relocations.iter_mut().for_each(|entry| entry.target = global_ids[entry.target]);
            globals.define(global_ids[id], global, &mut errors);
        }
        for mut kernel in module.kernels {
            kernel.entry = function_ids[kernel.entry];
            if kernel_names.insert(kernel.name.clone()) {
                linked.kernels.push(kernel);
            }
        }
    }
    (linked.functions, linked.globals) = (functions.finish(), globals.finish());
    if errors.is_empty() { Ok(linked) } else { Err(errors) }
}

/// A function or a variable.
trait Symbol {
    fn name(&self) -> &str;
    fn linkage(&self) -> Linkage;
    /// What all its declarations must agree on.
    fn interface(&self) -> String;
}

impl Symbol for Function {
    fn name(&self) -> &str {
        &self.name
    }

    fn linkage(&self) -> Linkage {
        self.linkage
    }

    fn interface(&self) -> String {
        format!("a function from ({}) to {}", list(&self.param_types()), self.result)
    }
}

impl Symbol for Global {
    fn name(&self) -> &str {
        &self.name
    }

    fn linkage(&self) -> Linkage {
        self.linkage
    }

    /// The size is no part of it, since `extern constant int table[];` gives none.
    fn interface(&self) -> String {
        format!("a variable in {} memory", <&str>::from(self.space))
    }
}

/// The functions, or the variables, of the linked module.
struct Symbols<K: EntityRef, S> {
    items: PrimaryMap<K, Option<S>>,
    /// The names that other modules see, each with the interface first declared for it.
    visible: FxHashMap<String, (K, String)>,
}

impl<K: EntityRef, S> Default for Symbols<K, S> {
    fn default() -> Self {
        Self { items: PrimaryMap::new(), visible: FxHashMap::default() }
    }
}

impl<K: EntityRef, S: Symbol> Symbols<K, S> {
    /// Gives each symbol of a module its number in the linked one.
    fn declare(&mut self, all: &PrimaryMap<K, S>, errors: &mut Vec<LinkError>) -> PrimaryMap<K, K> {
        let declare = |symbol: &S| {
            if symbol.linkage() == Linkage::Internal {
                return self.items.push(None);
            }
            match self.visible.entry(symbol.name().to_owned()) {
                Entry::Vacant(entry) => entry.insert((self.items.push(None), symbol.interface())).0,
                Entry::Occupied(entry) => {
                    let ((id, first), second) = (entry.get().clone(), symbol.interface());
                    if first != second {
                        errors.push(LinkError::Mismatch {
                            name: entry.key().clone(),
                            first,
                            second,
                        });
                    }
                    id
                }
            }
        };
        all.values().map(declare).collect()
    }

    /// Keeps the stronger of `symbol` and what `id` stood for.
    fn define(&mut self, id: K, symbol: S, errors: &mut Vec<LinkError>) {
        match (self.items[id].as_ref().map(S::linkage), symbol.linkage()) {
            (Some(Linkage::Export), Linkage::Export) => {
                errors.push(LinkError::Duplicate(symbol.name().to_owned()));
            }
            (None | Some(Linkage::Import), _) | (_, Linkage::Export) => {
                self.items[id] = Some(symbol)
            }
            _ => {}
        }
    }

    fn finish(self) -> PrimaryMap<K, S> {
        self.items
            .into_iter()
            .map(|(_, item)| item.expect("declared symbols get defined"))
            .collect()
    }
}

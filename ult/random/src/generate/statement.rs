//! Blocks, declarations, assignments and helper functions.

use super::index::Items;
use super::memory::{Array, Rule};
use super::types::{Element, Kind, Ty};
use super::{Exit, Generator, Scope, Variable, emit};

/// The deepest that statements nest.
const MAX_DEPTH: usize = 4;

type Form = fn(&mut Generator);

impl Generator {
    pub(super) fn statement(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        let simple: &[(u32, Form)] = &[
            (8, Self::declaration),
            (8, Self::assign),
            (8, Self::store),
            (3, Self::index_declaration),
            (3, Self::shared_update),
            (1, Self::atomic_result),
            (2, Self::private_array),
            (2, Self::pointer),
            (4, Self::jump),
            (2, Self::dot_product),
            (2, Self::stencil),
        ];
        let compound: &[(u32, Form)] = &[
            (8, Self::conditional),
            (8, Self::counted_loop),
            (2, Self::data_loop),
            (1, Self::pointer_loop),
            (2, Self::switch),
            (1, Self::skip_ahead),
            (1, Self::irreducible_loop),
            (2, Self::helper_call),
        ];
        match () {
            _ if self.scope.allows_barriers && self.one_in(4) => self.cooperate(),
            _ if self.scope.allows_sub_groups && self.one_in(3) => self.sub_group_statement(),
            _ if self.scope.depth < MAX_DEPTH && self.one_in(3) => {
                self.choose("compound", compound)(self)
            }
            _ => self.choose("simple", simple)(self),
        }
    }

    /// Some statements, which these work-items may run. The caller writes the braces.
    pub(super) fn block(&mut self, items: &Items, convergent: bool) {
        self.scoped(|g| {
            g.scope.items = items.clone();
            g.scope.convergent &= convergent;
            g.scope.allows_barriers &= convergent;
            g.scope.depth += 1;
            let (variables, arrays) = (g.scope.variables.len(), g.scope.arrays.len());
            g.statement();
            for _ in 0..g.rng.usize(..4).min(g.budget) {
                g.statement();
            }
            g.hash_new_since(variables, arrays);
        });
    }

    /// Adds the variables and private arrays from these positions on to `hash`, lest they be dead.
    pub(super) fn hash_new_since(&mut self, variables: usize, arrays: usize) {
        let variables = self.scope.variables[variables..].to_vec();
        let arrays = self.scope.arrays[arrays..].to_vec();
        for Variable { name, ty, .. } in variables.into_iter().filter(|v| v.writable) {
            emit!(self, "hash = hash * 31 + {};", Self::digest(&name, ty));
        }
        for array in arrays.into_iter().filter(|a| matches!(a.rule, Rule::Any)) {
            for _ in 0..2 {
                let (place, (part, ty)) =
                    (self.element_access(&array, false).0, self.any(&array.element.parts()));
                emit!(self, "hash = hash * 31 + {};", Self::digest(&(place + &part), ty));
            }
        }
    }

    fn declaration(&mut self) {
        let copied = self.array(Array::is_readable).filter(|_| self.one_in(3));
        let (element, value) = match copied {
            Some(array) => (array.element, self.element_access(&array, false).0),
            None if self.one_in(8) => {
                let element = self.element();
                (element, self.initializer(element))
            }
            None => {
                let ty = self.value_type();
                (Element::Plain(ty), self.value(ty))
            }
        };
        let name = self.name("v");
        emit!(self, "{element} {name} = {value};");
        self.add_variable(&name, element, true);
    }

    fn index_declaration(&mut self) {
        let (name, index) = (self.name("k"), self.index());
        self.define(&name, &index);
    }

    fn writable_variable(&mut self) -> Option<Variable> {
        let writable: Vec<_> =
            self.scope.variables.iter().filter(|variable| variable.writable).collect();
        self.rng.choice(writable).cloned()
    }

    pub(super) fn assign(&mut self) {
        let Some(Variable { name, ty, .. }) = self.writable_variable() else {
            return self.declaration();
        };
        let statement = self.assignment(&name, ty);
        self.line(&statement);
    }

    /// A statement that changes all or part of a place.
    pub(super) fn assignment(&mut self, place: &str, ty: Ty) -> String {
        if ty.is_vector() && self.one_in(3) {
            let (part, lanes) = match ty.lanes {
                4.. if self.rng.bool() => {
                    (self.any(&[".lo", ".hi", ".even", ".odd"]).into(), ty.lanes / 2)
                }
                _ => (self.swizzle(ty.lanes, 1), 1),
            };
            return format!("{place}{part} = {};", self.value(ty.with_lanes(lanes)));
        }
        let op = self.any(match ty.kind {
            Kind::Float => &["=", "+=", "+=", "-=", "*="][..],
            Kind::Unsigned => &["=", "+=", "+=", "-=", "^=", "|=", ">>="],
            Kind::Signed => &["=", "=", "^=", "&="],
        });
        format!("{place} {op} {};", self.value(ty))
    }

    /// Writes a function that sees the kernel's arguments and tiles, and calls it.
    fn helper_call(&mut self) {
        let (name, result, passed) = (self.name("helper"), self.value_type(), self.element());
        let changed = self.writable_variable();
        let tiles: Vec<_> =
            self.scope.arrays.iter().filter(|array| array.space == "local").cloned().collect();
        let mut parameters = format!("PARAMETERS, {passed} given");
        let cast = passed.cast();
        let mut arguments = format!("ARGUMENTS, {cast}{}", self.initializer(passed));
        if let Some(Variable { name, ty, .. }) = &changed {
            parameters += &format!(", {ty} *changed");
            arguments += &format!(", &{name}");
        }
        for tile in tiles.iter().filter(|tile| !self.parameters.iter().any(|p| p.name == tile.name))
        {
            parameters += &format!(", local {} *{}", tile.element, tile.name);
            arguments += &format!(", {}", tile.name);
        }

        let (start, prologue) = self.prologue.clone().expect("the kernel has begun");
        let caller = std::mem::replace(&mut self.body, prologue);
        self.scoped(|g| {
            // In an exchange, only the caller has the constant that says which elements it owns.
            let steady = tiles.into_iter().filter(|tile| !matches!(tile.rule, Rule::Own { .. }));
            let arrays = start.arrays.into_iter().chain(steady).collect();
            let exit = Exit {
                statement: format!("return ({result})(hash & 63);"),
                convergent: g.scope.allows_barriers,
            };
            let (variables, indices) = (start.variables, start.indices);
            g.scope = Scope {
                arrays,
                variables,
                indices,
                exits: vec![exit],
                in_helper: true,
                ..g.scope.clone()
            };
            g.add_variable("given", passed, true);
            g.scope
                .variables
                .extend(changed.map(|variable| Variable { name: "(*changed)".into(), ..variable }));
            g.line("uint hash = 7;");
            g.block(&g.scope.items.clone(), true);
            let (value, digest) = (g.value(result), g.convert("hash", Ty::UINT, result));
            emit!(g, "return {};", Self::wrapping(result, &value, "+", &digest));
        });
        let body = std::mem::replace(&mut self.body, caller);
        let attribute = self.any(&["", "", "static ", "inline ", "__attribute__((noinline)) "]);
        self.preamble += &format!("{attribute}{result} {name}({parameters}) {{\n{body}}}\n");

        for _ in 0..self.any(&[1, 1, 2]) {
            let variable = self.name("v");
            emit!(self, "{result} {variable} = {name}({arguments});");
            self.add_variable(&variable, Element::Plain(result), true);
        }
    }
}

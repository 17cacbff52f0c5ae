//! Branches, loops and jumps. Every loop ends after a few trips.

use super::addressing::combined;
use super::index::Index;
use super::memory::Array;
use super::types::Ty;
use super::{Exit, Generator, emit};

/// The most times that a work-item runs one statement.
const MAX_TRIPS: usize = 48;

impl Generator {
    pub(super) fn conditional(&mut self) {
        let wants_uniform = self.scope.allows_barriers && self.rng.bool();
        let condition = if wants_uniform { self.uniform_condition() } else { self.condition() };
        match self.one_in(10) {
            true => emit!(self, "if (__builtin_expect({}, 0)) {{", condition.text),
            false => emit!(self, "if ({}) {{", condition.text),
        }
        self.block(&condition.may_hold, condition.uniform);
        if self.one_in(3) {
            self.line("} else {");
            self.block(&condition.may_fail, condition.uniform);
        }
        self.line("}");
    }

    /// A conditional `break`, `continue`, `goto` or `return`.
    pub(super) fn jump(&mut self) {
        let is_open = |exit: &&Exit| self.scope.convergent || !exit.convergent;
        let open: Vec<_> = self.scope.exits.iter().filter(is_open).cloned().collect();
        let may_return = self.returns_early && !self.scope.in_helper && self.one_in(3);
        let exit = self.rng.choice(open).filter(|_| !may_return);
        if exit.is_none() && !may_return {
            return self.assign();
        }
        let must_agree = exit.as_ref().is_some_and(|exit| exit.convergent);
        let condition = if must_agree { self.uniform_condition() } else { self.condition() };
        emit!(self, "if ({}) {{", condition.text);
        self.scoped(|g| {
            g.scope.items = condition.may_hold.clone();
            match &exit {
                Some(exit) => emit!(g, "hash += {};\n{}", g.rng.u32(1..100), exit.statement),
                None => {
                    g.store_hash();
                    g.line("return;");
                }
            }
        });
        self.line("}");
        self.scope.items = condition.may_fail;
        // Those that jumped are elsewhere, so the rest cannot decide for the group.
        self.scope.convergent &= condition.uniform || exit.is_none();
    }

    fn trip_limit(&mut self) -> i128 {
        self.any(&[2, 3, 4, 4, 5, 8, 9, 17, 40]).min((MAX_TRIPS / self.scope.trips).max(2) as i128)
    }

    /// Adds places to jump to. Unless all of a group run the same trips, barriers end here.
    fn open_exits(&mut self, statements: &[&str], is_uniform: bool) {
        self.scope.allows_barriers &= is_uniform && !self.one_in(4);
        let convergent = self.scope.allows_barriers;
        // An inner construct may leave by one of these in only some work-items.
        self.scope.convergent &= convergent;
        self.scope.exits.retain(|exit| !statements.contains(&&*exit.statement));
        self.scope.exits.extend(
            statements.iter().map(|&statement| Exit { statement: statement.into(), convergent }),
        );
    }

    pub(super) fn loop_body(&mut self, counter: Option<Index>, trips: i128, is_uniform: bool) {
        self.scoped(|g| {
            g.scope.indices.extend(counter);
            g.scope.trips *= trips.max(1) as usize;
            g.open_exits(&["break;", "continue;"], is_uniform);
            g.block(&g.scope.items.clone(), true);
        });
    }

    /// An index from 0 to `most`.
    fn bounded(&mut self, most: i128, is_uniform: bool) -> Index {
        let index = match self.rng.u32(..3) {
            0 => self.constant(most),
            _ if is_uniform => self.uniform_index(),
            1 => self.index(),
            _ => self.data_index(),
        };
        if index.span() == (most, most) { index } else { self.fit(&index, most + 1, false).0 }
    }

    pub(super) fn counted_loop(&mut self) {
        let (name, most, wants_uniform) = (self.name("i"), self.trip_limit(), !self.one_in(3));
        let ty = self.any(&[
            Ty::INT,
            Ty::INT,
            Ty::INT,
            Ty::UINT,
            Ty::UINT,
            Ty::ULONG,
            Ty::LONG,
            Ty::SHORT,
            Ty::USHORT,
        ]);
        let step = self.any(&[1, 1, 1, 1, 2, 3, 16, 64]);
        let start = match self.rng.u32(..6) {
            0 if ty.min() < 0 => self.constant(-2),
            1 | 2 => self.bounded(500, wants_uniform),
            _ => self.constant(0),
        };
        let (start, length) = (start.cast(ty), self.bounded(most * step, wants_uniform).cast(ty));
        let end = match self.one_in(4) && start.span().1 <= most * step {
            true => length.clone(),
            false => combined(&start, "+", &length).cast(ty),
        };
        let (from, to, is_uniform) = (&start.text, &end.text, start.uniform && end.uniform);
        let (declared_from, declared_to) = (self.name("from"), self.name("to"));
        emit!(self, "const {ty} {declared_from} = {from};\nconst {ty} {declared_to} = {to};");
        let (from, to) = (declared_from, declared_to);
        if self.one_in(6) {
            emit!(self, "#pragma unroll {}", self.any(&["", "1", "2", "3"]));
        }
        let advance = format!("{name} += {step}");
        // How far the counter may stand above the last value below `end`, and above `start`.
        let (header, over, above) = match self.rng.u32(..6) {
            0 => (format!("{name} = {from}; {name} <= {to}; {advance}"), 1, 0),
            1 if step == 1 => (format!("{name} = {to}; {name} > {from}; {name}--"), 1, 1),
            2 if ty.min() < 0 => {
                (format!("{name} = {to} - 1; {name} >= {from}; {name} -= {step}"), 0, 0)
            }
            _ => (format!("{name} = {from}; {name} < {to}; {advance}"), 0, 0),
        };
        emit!(self, "for ({ty} {header}) {{");
        let span = |item: usize| {
            let (low, high) =
                (start.spans[item].unwrap_or_default().0, end.spans[item].unwrap_or_default().1);
            (low + above, (high - 1 + over).max(low + above))
        };
        let counter =
            Index { uniform: is_uniform, ..Index::new(&name, ty, &self.scope.items, span) };
        self.loop_body(Some(counter), length.span().1 / step + 1, is_uniform);
        self.line("}");
    }

    /// A loop that ends when data says so, and whose counter outlives it.
    pub(super) fn data_loop(&mut self) {
        let (name, most) = (self.name("n"), self.trip_limit());
        emit!(self, "int {name} = 0;");
        let counter = Index::new(&name, Ty::INT, &self.scope.items, |_| (0, most + 1));
        self.scope.indices.push(counter);
        let condition = self.condition().text;
        match self.rng.u32(..3) {
            0 => emit!(self, "while ({name}++ < {most} && {condition}) {{"),
            1 => emit!(self, "for (; {name} < {most} && !{condition}; {name}++) {{"),
            _ => {
                self.line("do {");
                self.loop_body(None, most, false);
                return emit!(self, "}} while ({condition} && ++{name} < {most});");
            }
        }
        self.loop_body(None, most, false);
        emit!(self, "}}\nhash += {name};");
    }

    /// A loop that walks a pointer.
    pub(super) fn pointer_loop(&mut self) {
        let (array, most, step) = (self.input(), self.trip_limit(), self.any(&[1, 1, 2, 5]));
        let Some(access) = self.access(&array, (most + 1) * step, false) else { return };
        let (name, is_uniform) = (self.name("p"), self.rng.bool());
        let count = self.bounded(most, is_uniform);
        let start = format!(
            "{name} = {} + {}, *{name}_end = {name} + {} * {step}",
            array.name, access.index.text, count.text
        );
        let test = self.any(&["<", "!="]);
        emit!(
            self,
            "for ({} const {} *{start}; {name} {test} {name}_end; {name} += {step}) {{",
            array.space,
            array.element
        );
        self.scoped(|g| {
            g.add_variable(&format!("(*{name})"), array.element, false);
            g.scope.arrays.push(Array { name, length: Some(step), ..array });
            g.loop_body(None, most, count.uniform);
        });
        self.line("}");
    }

    pub(super) fn switch(&mut self) {
        let is_uniform = self.one_in(3);
        let selector = self.bounded(7, is_uniform);
        let mut labels: Vec<_> =
            (0..7).map(|case| format!("case {case}")).chain(["default".into()]).collect();
        self.rng.shuffle(&mut labels);
        emit!(self, "switch ({}) {{", selector.text);
        self.scoped(|g| {
            g.open_exits(&["break;"], selector.uniform);
            for label in &labels[..g.rng.usize(1..5)] {
                emit!(g, "{label}: {{");
                g.block(&g.scope.items.clone(), true);
                emit!(g, "{}}}", g.any(&["break;\n", "break;\n", ""]));
            }
        });
        self.line("}");
    }

    /// A block whose end `goto`s within it may jump to.
    pub(super) fn skip_ahead(&mut self) {
        let label = self.name("label");
        self.line("{");
        self.scoped(|g| {
            g.open_exits(&[&format!("goto {label};")], true);
            g.counted_loop();
            g.jump();
            g.block(&g.scope.items.clone(), true);
        });
        emit!(self, "}}\n{label}:;");
    }

    /// A loop with two entries.
    pub(super) fn irreducible_loop(&mut self) {
        let (name, most, enter) = (self.name("n"), self.trip_limit().min(4), self.condition());
        let count = self.bounded(most, false);
        emit!(self, "int {name} = {};\nif ({}) goto {name}_middle;", count.text, enter.text);
        for label in ["top", "middle"] {
            emit!(self, "{name}_{label}: {{");
            self.scoped(|g| {
                g.scope.trips *= most as usize;
                g.scope.allows_sub_groups = false;
                g.block(&g.scope.items.clone(), false);
            });
            self.line("}");
        }
        emit!(self, "if (--{name} > 0) goto {name}_top;");
    }
}

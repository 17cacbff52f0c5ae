//! Work-items that cooperate through local memory.
//!
//! Outside these statements a tile is only read. Each of them starts and ends with a barrier.

use super::index::Index;
use super::memory::{Array, Rule};
use super::types::{Element, Ty};
use super::{Argument, Exit, Generator, emit};

const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

type Cooperation = fn(&mut Generator, &Array);

impl Generator {
    pub(super) fn most_members(&self) -> i128 {
        self.range.local.map_or(1, |local| local.iter().product::<usize>() as i128)
    }

    pub(super) fn declare_tiles(&mut self) {
        for _ in 0..self.rng.u32(1..3) {
            let (name, element) = (self.name("tile"), self.element());
            let length =
                self.most_members() * self.any(&[1, 1, 1, 2, 3]) + self.any(&[0, 0, 0, 1, 2, 16]);
            if self.one_in(3) {
                let (word, count) = element.words();
                let bytes = length as usize * count * word.bits as usize / 8;
                self.parameter(
                    format!("local {element} *"),
                    &name,
                    Argument::Fixed(bytes.to_string()),
                );
            } else {
                emit!(self, "local {element} {name}[{length}];");
            }
            // No tile may be read before the barrier, so the earlier ones are hidden meanwhile.
            let tiles: Vec<_> =
                self.scope.arrays.extract_if(.., |array| array.space == "local").collect();
            self.fill(&name, element, "lid", "members", length);
            self.scope.arrays.extend(tiles);
            self.scope.arrays.push(Array {
                name,
                space: "local",
                element,
                length: Some(length),
                rule: Rule::Read,
            });
        }
        self.line(BARRIER);
    }

    pub(super) fn cooperate(&mut self) {
        let Some(tile) = self.array(|array| array.space == "local") else {
            return self.line(BARRIER);
        };
        let ways: &[(u32, Cooperation)] = &[
            (6, Self::exchange),
            (3, Self::tree),
            (2, Self::histogram),
            (2, Self::broadcast),
            (1, |g, _| g.assign()),
            (2, Self::collective),
            (1, Self::group_copy),
        ];
        self.line(BARRIER);
        self.choose("cooperation", ways)(self, &tile);
    }

    /// Runs `write` with another rule for a tile, and then waits.
    fn with_rule(
        &mut self,
        tile: &Array,
        rule: impl FnOnce(&mut Self) -> Rule,
        write: impl FnOnce(&mut Self, &Array),
    ) {
        self.line("{");
        self.scoped(|g| {
            let tile = Array { rule: rule(g), ..tile.clone() };
            g.scope.arrays.retain(|array| array.name != tile.name);
            g.scope.arrays.push(tile.clone());
            g.scope.exits.clear();
            g.scope.allows_barriers = false;
            write(g, &tile);
        });
        emit!(self, "}}\n{BARRIER}");
    }

    /// Each work-item writes its own elements, for the others to read later.
    fn exchange(&mut self, tile: &Array) {
        let length = tile.length.expect("a tile has a length");
        let count = self.rng.i128(1..=(length / self.most_members()).min(4));
        self.with_rule(
            tile,
            |g| g.ownership("lid", length, count),
            |g, tile| {
                g.store_to(tile);
                if g.one_in(3) {
                    g.block(&g.scope.items.clone(), true);
                }
            },
        );
        let (place, (part, ty)) =
            (self.element_access(tile, false).0, self.any(&tile.element.parts()));
        emit!(self, "hash += {};", Self::digest(&(place + &part), ty));
    }

    fn histogram(&mut self, tile: &Array) {
        if tile.scalar().is_none_or(|ty| ty.is_float() || ty.bits < 32) {
            return self.exchange(tile);
        }
        self.with_rule(tile, Self::atomic_rule, |g, _| {
            g.shared_update();
            g.block(&g.scope.items.clone(), true);
        });
    }

    fn collective(&mut self, tile: &Array) {
        if !self.modern || self.returns_early {
            return self.exchange(tile);
        }
        let (name, ty) = (self.name("v"), self.any(&[Ty::UINT, Ty::ULONG, Ty::FLOAT]));
        let kind = self.any(&["reduce", "scan_inclusive", "scan_exclusive"]);
        let (op, value) = (self.any(&["add", "min", "max"]), self.value(ty));
        let call = match self.rng.u32(..5) {
            0 => format!("broadcast({value}{})", ", 0".repeat(self.range.dimensions)),
            1 => format!("{}({}) != 0", self.any(&["any", "all"]), self.condition().text),
            _ => format!("{kind}_{op}({value})"),
        };
        emit!(self, "{ty} {name} = work_group_{call};");
        self.add_variable(&name, Element::Plain(ty), true);
    }

    fn group_copy(&mut self, tile: &Array) {
        let is_source = |array: &Array| array.space == "global" && array.is_input();
        let source = self.array(is_source).filter(|_| !self.returns_early);
        let Some(source) = source else { return self.exchange(tile) };
        let ([(to_word, to_count), (from_word, from_count)], name) =
            ([tile, &source].map(|a| a.element.words()), self.name("event"));
        let bytes = self.rng.usize(1..=tile.length.expect("a tile has a length") as usize)
            * to_count
            * to_word.bits as usize
            / 8;
        self.reach(&source, bytes.div_ceil(from_count * from_word.bits as usize / 8) as i128);
        let pointers =
            format!("(local uchar *){}, (global const uchar *){}", tile.name, source.name);
        emit!(self, "event_t {name} = async_work_group_copy({pointers}, {bytes}, 0);");
        emit!(self, "wait_group_events(1, &{name});\n{BARRIER}");
    }

    /// A value that is uniform only because all work-items read it from one place.
    fn broadcast(&mut self, tile: &Array) {
        let (name, at, (part, ty)) =
            (self.name("k"), self.uniform_index(), self.any(&tile.element.parts()));
        let (at, _) = self.fit(&at, tile.length.expect("a tile has a length"), false);
        let text =
            format!("({} & 7)", Self::digest(&format!("{}[{}]{part}", tile.name, at.text), ty));
        self.define(
            &name,
            &Index { uniform: true, ..Index::new(text, Ty::UINT, &self.scope.items, |_| (0, 7)) },
        );
    }

    /// A reduction, a scan or a sorting step.
    fn tree(&mut self, array: &Array) {
        let Element::Plain(ty) = array.element else { return self.exchange(array) };
        if self.scope.trips > 6 {
            return self.exchange(array);
        }
        let (tile, s, counter) =
            (&array.name, self.name("s"), self.any(&[Ty::INT, Ty::UINT, Ty::ULONG]));
        let op = self.any(if ty.is_float() { &["+", "-"] } else { &["+", "^"] });
        let merge = |to: &str, from: &str| format!("{to} = {};", Self::wrapping(ty, to, op, from));
        let pair =
            |to: &str, from: &str| merge(&format!("{tile}[{to}]"), &format!("{tile}[{from}]"));
        let rising = format!("for ({counter} {s} = 1; {s} < members; {s} *= 2) {{");
        let lines = match self.rng.u32(..7) {
            0 | 1 => [
                format!("for ({counter} {s} = members / 2; {s} > 0; {s} >>= 1) {{"),
                format!("if (lid < {s}) {}", pair("lid", &format!("lid + {s}"))),
            ],
            2 => [
                rising,
                format!(
                    "if (lid % (2 * {s}) == 0 && lid + {s} < members) {}",
                    pair("lid", &format!("lid + {s}"))
                ),
            ],
            3 => [
                rising,
                format!(
                    "const {counter} at = 2 * {s} * lid;\nif (at + {s} < members) {}",
                    pair(&format!("at + {s}"), "at")
                ),
            ],
            4 => [
                rising,
                format!(
                    "const {counter} other = lid ^ {s};\nif (other > lid && other < members) {}",
                    pair("other", "lid")
                ),
            ],
            _ => [
                rising,
                format!(
                    "{ty} before = 0;\nif (lid >= {s}) before = {tile}[lid - {s}];\n{BARRIER}\n{}",
                    merge(&format!("{tile}[lid]"), "before")
                ),
            ],
        };
        emit!(self, "{}\n{BARRIER}\n}}", lines.join("\n"));
        emit!(
            self,
            "hash += {};",
            Self::digest(&format!("{tile}[{}]", self.any(&["0", "lid"])), ty)
        );
    }

    /// A loop with barriers that some work-items leave early. Only returning may follow it.
    pub(super) fn ragged_barrier_loop(&mut self) {
        let (name, end) =
            (self.name("i"), self.most_members() * 2 + self.rng.i128(0..self.most_members()));
        let step = self.most_members();
        emit!(self, "for (int {name} = lid; {name} < {end}; {name} += {step}) {{");
        self.scoped(|g| {
            g.scope.indices.push(Index::new(&name, Ty::INT, &g.scope.items, |_| (0, end - 1)));
            g.scope.trips *= 3;
            g.scope.exits.push(Exit { statement: "break;".into(), convergent: false });
            g.cooperate();
            g.block(&g.scope.items.clone(), true);
        });
        self.line("}");
        self.scope.arrays.retain(|array| array.space != "local");
    }
}

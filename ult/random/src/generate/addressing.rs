//! Indices and guards, in the forms that kernels use and that the vectoriser analyses.

use std::collections::{HashMap, HashSet};

use super::index::{Condition, Index};
use super::types::{Kind, Ty};
use super::{Argument, Generator, emit};

/// The furthest that an index reaches into a buffer.
pub const MAX_ELEMENTS: i128 = 6000;

type Step = fn(&mut Generator, &Index) -> Option<Index>;

impl Generator {
    pub(super) fn constant(&self, value: i128) -> Index {
        Index::constant(value, &self.scope.items)
    }

    /// A work-item function's answer.
    fn query(&self, name: &str, d: usize) -> Index {
        let answer = |item| [self.range.query(name, item, d) as i128; 2].into();
        let index = Index::new(format!("{name}({d})"), Ty::ULONG, &self.scope.items, answer);
        Index { uniform: !matches!(name, "get_global_id" | "get_local_id"), ..index }
    }

    fn index_type(&mut self) -> Ty {
        self.choose("index type", &[(5, Ty::INT), (4, Ty::UINT), (3, Ty::ULONG), (1, Ty::LONG)])
    }

    /// Declares a constant that holds `index`.
    pub(super) fn define(&mut self, name: &str, index: &Index) -> Index {
        emit!(self, "const {} {name} = {};", index.ty, index.text);
        self.scope.indices.push(index.named(name));
        index.named(name)
    }

    /// An index that [`Self::declare_ids`] declared.
    pub(super) fn id(&self, name: &str) -> Index {
        let found = self.scope.indices.iter().find(|index| index.text == name);
        found.expect("a declared id").within(&self.scope.items)
    }

    /// Declares `x`, `y` and `z`, which count from 0, and `id`, which numbers the work-items. With
    /// groups, `lid` numbers the `members` of a group.
    pub(super) fn declare_ids(&mut self, uses_groups: bool) {
        let (ty, dimensions) = (self.index_type(), self.range.dimensions);
        let (mut global, mut local) = (Vec::new(), Vec::new());
        for (d, name) in ["x", "y", "z"].into_iter().enumerate().take(dimensions) {
            let mut position = self.query("get_global_id", d);
            if self.range.offset[d] != 0 {
                let raw_ty = self.index_type();
                self.define(&format!("raw_{name}"), &position.cast(raw_ty));
                position = combined(&position, "-", &self.query("get_global_offset", d));
            } else if uses_groups && !self.modern && self.one_in(4) {
                let start =
                    combined(&self.query("get_group_id", d), "*", &self.query("get_local_size", d));
                position = combined(&start, "+", &self.query("get_local_id", d));
            }
            global.push((self.define(name, &position.cast(ty)), self.extent(name, d, ty)));
            if uses_groups {
                let id = self.define(&format!("l{name}"), &self.query("get_local_id", d).cast(ty));
                self.define(&format!("g{name}"), &self.query("get_group_id", d).cast(ty));
                local.push((id, self.query("get_local_size", d).cast(ty)));
            }
        }
        self.define("id", &linear(&global));
        if uses_groups {
            self.define("lid", &linear(&local));
            let members =
                local.iter().map(|(_, size)| size.clone()).reduce(|x, y| combined(&x, "*", &y));
            self.define("members", &members.expect("a dimension"));
        }
    }

    /// Declares the global size of a dimension: a query, a literal or an argument.
    fn extent(&mut self, id: &str, d: usize, ty: Ty) -> Index {
        let (name, size) = (format!("{id}_size"), self.range.global[d] as i128);
        match self.rng.u32(..3) {
            0 => self.define(&name, &self.query("get_global_size", d).cast(ty)),
            1 => self.define(&name, &self.constant(size)),
            _ => self.index_argument(&name, ty, size),
        }
    }

    fn index_argument(&mut self, name: &str, ty: Ty, value: i128) -> Index {
        self.parameter(ty, name, Argument::Fixed(value.to_string()));
        let index = self.constant(value).cast(ty).named(name);
        self.scope.indices.push(index.clone());
        index
    }

    /// Declares the arguments that kernels index with.
    pub(super) fn declare_index_arguments(&mut self) {
        let (width, items) = (self.range.global[0] as i128, self.range.items() as i128);
        let values = [
            ("pitch", width + self.any(&[0, 0, 1, 3, 16])),
            ("count", (items - self.any(&[0, 1, 5, 17, items / 2, -3])).max(0)),
            ("stride", self.any(&[1, 1, 2, 3, 4, 5, 8])),
        ];
        for (name, value) in values {
            let ty = self.index_type();
            self.index_argument(name, ty, value);
        }
    }

    /// Something in scope, often the latest.
    fn known_index(&mut self, wanted: impl Fn(&Index) -> bool) -> Index {
        let mut known: Vec<_> = self.scope.indices.iter().filter(|index| wanted(index)).collect();
        if known.len() > 3 && self.rng.bool() {
            known.drain(..known.len() - 3);
        }
        known[self.rng.usize(..known.len())].within(&self.scope.items)
    }

    fn small_constant(&mut self) -> Index {
        let value = self.any(&[1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 15, 16, 17, 31, 32, 64, 100]);
        self.constant(value)
    }

    /// What the work-items of a group agree on.
    pub(super) fn uniform_index(&mut self) -> Index {
        let (known, constant) = (self.known_index(|index| index.uniform), self.small_constant());
        match self.rng.u32(..5) {
            0 | 1 => constant,
            2 => known.apply(self.any(&["+", "*", "/", "%", "&"]), &constant).unwrap_or(known),
            _ => known,
        }
    }

    pub(super) fn index(&mut self) -> Index {
        let mut index = match self.rng.u32(..8) {
            0 => self.uniform_index(),
            1 | 2 => self.id("id"),
            3 => self.id("x"),
            _ => self.known_index(|index| !index.uniform || index.text == "id"),
        };
        for _ in 0..self.any(&[0, 0, 1, 1, 1, 2, 2, 3]) {
            let steps: &[(u32, Step)] = &[
                (6, |g, x| x.apply(g.any(&["+", "+", "-"]), &g.uniform_index())),
                (3, |g, x| x.apply("*", &g.uniform_index())),
                (2, |g, x| g.uniform_index().apply("-", x)),
                (3, |g, x| x.apply(g.any(&["/", "%", "&", "^", "|"]), &g.uniform_index())),
                (2, |g, x| {
                    let count = g.rng.i128(1..6);
                    x.apply(g.any(&["<<", ">>"]), &g.constant(count))
                }),
                (2, |g, x| x.apply(g.any(&["+", "+", "-", "^", "*"]), &g.known_index(|_| true))),
                (3, |g, x| g.known_index(|_| true).apply("*", &g.id("pitch"))?.apply("+", x)),
                (2, |g, x| x.apply(g.any(&["min", "max"]), &g.threshold(x))),
                (2, |g, x| Some(x.cast(g.index_type()))),
                (1, |g, x| Some(x.cast(g.any(&Ty::SCALARS[..4])))),
                (1, Self::wrapped_around),
                (1, Self::chosen_index),
                (2, |g, x| x.apply("+", &g.data_index())),
            ];
            index = self.choose("index step", steps)(self, &index).unwrap_or(index);
        }
        self.with_observed_uniformity(index)
    }

    /// Adds a number that makes some work-items wrap, and takes it off in a wider type.
    fn wrapped_around(&mut self, index: &Index) -> Option<Index> {
        let ty = self.any(&[Ty::UINT, Ty::UINT, Ty::USHORT, Ty::UCHAR]);
        let middle = self.threshold(index).span().0;
        let wrapped = index.cast(ty).apply("+", &self.constant(ty.max() - middle).cast(ty))?;
        let narrow = self.any(&[ty, ty.with_kind(Kind::Signed)]);
        Some(wrapped.cast(narrow).cast(self.index_type()))
    }

    fn chosen_index(&mut self, index: &Index) -> Option<Index> {
        let (condition, other) = (self.index_condition(), self.known_index(|_| true));
        let ty = index.ty.common(other.ty);
        let (yes, no) = (
            index.cast(ty).within(&condition.may_hold),
            other.cast(ty).within(&condition.may_fail),
        );
        let either = |item: usize| {
            let spans = yes.spans[item].into_iter().chain(no.spans[item]);
            spans.reduce(|x, y| (x.0.min(y.0), x.1.max(y.1))).unwrap_or_default()
        };
        let text = format!("({} ? {} : {})", condition.text, yes.text, no.text);
        Some(Index::new(text, ty, &self.scope.items, either))
    }

    /// A small index that depends on data.
    pub(super) fn data_index(&mut self) -> Index {
        let (mask, ty) = (self.any(&[1, 3, 3, 7, 15, 63]), self.index_type());
        let text = format!("(({ty})({} & {mask}))", self.expression(Ty::UINT, 0));
        Index::new(text, ty, &self.scope.items, |_| (0, mask))
    }

    /// Notices an index that is uniform in this launch, though no compiler could prove it.
    fn with_observed_uniformity(&self, index: Index) -> Index {
        let mut seen = HashMap::new();
        let mut spans =
            index.spans.iter().enumerate().filter_map(|(item, span)| Some((item, (*span)?)));
        let agree = |(item, (low, high))| {
            low == high && *seen.entry(self.range.group(item)).or_insert(low) == low
        };
        Index { uniform: index.uniform || spans.all(agree), ..index }
    }

    /// A uniform value that probably lies among those of `index`.
    fn threshold(&mut self, index: &Index) -> Index {
        let (low, high) = index.span();
        let known = self.uniform_index();
        if (low..=high).contains(&known.span().1) && !self.one_in(4) {
            return known;
        }
        let within = self.rng.i128(low..=high);
        let value = self.any(&[low, low + 1, high, within, within, within]);
        self.constant(value.clamp(Ty::LONG.min() + 1, Ty::ULONG.max()))
    }

    pub(super) fn compare_with_threshold(&mut self, index: &Index) -> Condition {
        let (limit, op) =
            (self.threshold(index), self.any(&["<", "<", "<", "<=", ">", ">=", ">=", "==", "!="]));
        if self.one_in(6) { limit.compare(op, index) } else { index.compare(op, &limit) }
    }

    pub(super) fn index_condition(&mut self) -> Condition {
        let index = if self.rng.bool() { self.known_index(|_| true) } else { self.index() };
        self.compare_with_threshold(&index)
    }

    /// Starts the kernel as many do, by turning away the work-items beyond the data.
    pub(super) fn guard_kernel(&mut self) {
        let mut inside = self.id("id").compare("<", &self.id("count"));
        if self.range.dimensions > 1 && self.rng.bool() {
            let [x, y] = ["x", "y"].map(|name| {
                let limit = self.threshold(&self.id(name));
                self.id(name).compare("<=", &limit)
            });
            inside = x.join("&&", &y);
        }
        emit!(self, "if (!{}) return;", inside.text);
        self.scope.items = inside.may_hold;
    }

    /// Brings an index into `0..length`. It is there only if the condition, if any, holds.
    pub(super) fn fit(
        &mut self,
        index: &Index,
        length: i128,
        may_guard: bool,
    ) -> (Index, Option<Condition>) {
        let (low, high) = index.span();
        if low >= 0 && high < length && !self.one_in(6) {
            return (index.clone(), None);
        }
        let (zero, last, end) =
            (self.constant(0), self.constant(length - 1), self.constant(length));
        let fitted = match self.rng.u32(..6) {
            _ if high - low < length && low.abs() < 1 << 62 => {
                index.apply("-", &self.constant(low))
            }
            0 | 1 if may_guard => {
                let inside = match self.rng.bool() {
                    true => index.compare(">=", &zero).join("&&", &index.compare("<", &end)),
                    false => index.cast(Ty::ULONG).compare("<", &end),
                };
                let spans = index.spans.iter().zip(inside.may_hold.iter());
                let spans = spans.map(|(span, &is_inside)| {
                    span.filter(|_| is_inside).map(|(low, high)| (low.max(0), high.min(length - 1)))
                });
                return (Index { spans: spans.collect(), ..index.clone() }, Some(inside));
            }
            0..3 => index.apply("max", &zero).and_then(|index| index.apply("min", &last)),
            3 => index.apply("&", &self.constant((1 << length.ilog2()) - 1)),
            _ => index.apply("%", &end),
        };
        let is_inside = |index: &Index| index.span().0 >= 0 && index.span().1 < length;
        (
            fitted.filter(is_inside).unwrap_or_else(|| combined(&index.cast(Ty::UINT), "%", &end)),
            None,
        )
    }

    /// An index that no two work-items share, and that is below `limit`.
    pub(super) fn distinct_index(&mut self, base: &str, limit: i128) -> Index {
        let base = self.id(base);
        let ways: &[(u32, Step)] = &[
            (6, |_, id| Some(id.clone())),
            (2, |g, id| id.apply("+", &g.uniform_index())),
            (1, |g, id| id.apply("*", &g.id("stride"))),
            (1, |g, id| id.apply("^", &g.small_constant())),
            (2, |g, id| g.constant(id.span().1).apply("-", id)),
            (1, |g, id| {
                id.apply("+", &g.small_constant())?.apply("%", &g.constant(id.span().1 + 1))
            }),
            (3, |g, _| {
                g.known_index(|index| index.text == "y" || index.text == "stride")
                    .apply("*", &g.id("pitch"))?
                    .apply("+", &g.id("x"))
            }),
            (2, |g, id| {
                let (columns, rows) =
                    (g.id("x_size"), g.constant(id.span().1 / g.range.global[0] as i128 + 1));
                id.apply("%", &columns)?.apply("*", &rows)?.apply("+", &id.apply("/", &columns)?)
            }),
            (1, |g, _| Some(g.index())),
        ];
        let candidate = self.choose("distinct index", ways)(self, &base);
        let is_distinct = |index: &Index| {
            let mut seen = HashSet::new();
            let is_local = base.text == "lid";
            index.spans.iter().enumerate().all(|(item, span)| {
                let group = if is_local { self.range.group(item) } else { 0 };
                span.is_none_or(|(low, high)| {
                    low == high && (0..limit).contains(&low) && seen.insert((group, low))
                })
            })
        };
        candidate.filter(is_distinct).unwrap_or(base)
    }
}

/// For arithmetic that is known to be defined.
pub fn combined(x: &Index, op: &str, y: &Index) -> Index {
    x.apply(op, y).expect("the result is defined")
}

/// Numbers the points of a box, given each coordinate and size.
fn linear(dimensions: &[(Index, Index)]) -> Index {
    let ((position, size), rest) = dimensions.split_first().expect("a dimension");
    if rest.is_empty() {
        position.clone()
    } else {
        combined(&combined(&linear(rest), "*", size), "+", position)
    }
}

//! Arrays in every address space, and the accesses to them that cannot race.

use super::addressing::{MAX_ELEMENTS, combined};
use super::index::{Condition, Index};
use super::types::{Element, RECORDS, Ty};
use super::{Argument, Generator, Variable, emit};

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub space: &'static str,
    pub element: Element,
    /// `None` for a buffer, which is made as long as the kernel needs.
    pub length: Option<i128>,
    pub rule: Rule,
}

/// What work-items may do with an array.
#[derive(Clone)]
pub enum Rule {
    /// Read any element.
    Read,
    /// Read and write any element, for it is private.
    Any,
    /// Read and write the `count` elements that lie `stride` apart from `first`.
    Own { first: Index, count: i128, stride: i128 },
    /// Apply this atomic function, whose order does not matter, to any element.
    Atomic(&'static str),
    /// Write this one value to any element.
    Mark(u32),
}

/// An element, and the condition under which it may be touched.
pub struct Access {
    pub index: Index,
    pub guard: Option<Condition>,
}

impl Access {
    /// A statement that does nothing unless the guard holds.
    pub fn guarded(&self, statement: &str) -> String {
        self.guard
            .as_ref()
            .map_or(statement.into(), |guard| format!("if {} {statement}", guard.text))
    }
}

impl Array {
    /// Whether this is a buffer that nothing writes.
    pub fn is_input(&self) -> bool {
        self.length.is_none() && matches!(self.rule, Rule::Read)
    }

    pub fn is_readable(&self) -> bool {
        matches!(self.rule, Rule::Read | Rule::Any | Rule::Own { .. })
    }

    pub fn is_writable(&self) -> bool {
        matches!(self.rule, Rule::Any | Rule::Own { .. })
    }

    pub fn scalar(&self) -> Option<Ty> {
        match self.element {
            Element::Plain(ty) if !ty.is_vector() => Some(ty),
            _ => None,
        }
    }
}

impl Generator {
    pub(super) fn element(&mut self) -> Element {
        if self.choose("records", &[(8, false), (1, true)]) {
            return Element::Record(&RECORDS[self.rng.usize(..RECORDS.len())]);
        }
        // The fourth lane of a vector of three is undefined.
        let ty = self.value_type();
        Element::Plain(if ty.lanes == 3 { ty.with_lanes(4) } else { ty })
    }

    pub(super) fn declare_scalars(&mut self) {
        self.declare_index_arguments();
        for _ in 0..self.rng.u32(1..3) {
            let (name, element) = (self.name("arg"), self.element());
            let (word, count) = element.words();
            self.parameter(element, &name, Argument::Random { word, count });
            self.add_variable(&name, element, false);
        }
    }

    pub(super) fn add_variable(&mut self, name: &str, element: Element, writable: bool) {
        let part = |(part, ty)| Variable { name: format!("{name}{part}"), ty, writable };
        self.scope.variables.extend(element.parts().into_iter().map(part));
    }

    pub(super) fn declare_buffers(&mut self) {
        // Inputs come first, since the indices of outputs may be tried with loads in them.
        for _ in 0..self.rng.u32(1..4) {
            let (name, element) = (self.name("in"), self.element());
            let space = self.any(&["global", "global", "global", "constant"]);
            self.buffer(&name, space, element, Rule::Read);
        }
        let rule = self.ownership("id", MAX_ELEMENTS, 1);
        self.buffer("result", "global", Element::Plain(Ty::UINT), rule);
        for _ in 0..self.rng.u32(1..3) {
            let (name, element, count) =
                (self.name("out"), self.element(), self.any(&[1, 1, 1, 2, 3, 4]));
            let rule = self.ownership("id", MAX_ELEMENTS, count);
            self.buffer(&name, "global", element, rule);
            if self.one_in(5) {
                self.alias();
            }
        }
        if self.modern && self.one_in(3) {
            let (name, element) = (self.name("shared"), self.element());
            let length = MAX_ELEMENTS.max(self.range.items() as i128);
            self.preamble += &format!("global {element} {name}[{length}];\n");
            let rule = self.ownership("id", length, 1);
            self.scope.arrays.push(Array {
                name,
                space: "global",
                element,
                length: Some(length),
                rule,
            });
        }
        if self.one_in(3) {
            let (name, ty) =
                (self.name("sum"), self.any(&[Ty::INT, Ty::UINT, Ty::UINT, Ty::LONG, Ty::ULONG]));
            let rule = self.atomic_rule();
            self.buffer(&name, "global", Element::Plain(ty), rule);
        }
        if self.one_in(3) {
            let (name, ty, mark) = (self.name("mark"), self.scalar_type(), self.rng.u32(20..100));
            self.buffer(&name, "global", Element::Plain(ty), Rule::Mark(mark));
        }
        self.parameter("global uint *", "tickets", Argument::Random { word: Ty::UINT, count: 32 });
        if self.one_in(4) {
            self.constant_table();
        }
    }

    pub(super) fn atomic_rule(&mut self) -> Rule {
        Rule::Atomic(
            self.any(&["add", "add", "sub", "inc", "dec", "min", "max", "and", "or", "xor"]),
        )
    }

    /// Gives each work-item `count` elements, side by side or a whole range apart.
    pub(super) fn ownership(&mut self, base: &str, limit: i128, count: i128) -> Rule {
        let mut first = self.distinct_index(base, limit / count);
        let stride = if self.rng.bool() { 1 } else { first.span().1 + 1 };
        if stride == 1 && count > 1 {
            first = combined(&first.cast(first.ty.common(Ty::INT)), "*", &self.constant(count));
        }
        let name = self.name("own");
        Rule::Own { first: self.define(&name, &first), count, stride }
    }

    fn buffer(&mut self, name: &str, space: &'static str, element: Element, rule: Rule) {
        let constness = if matches!(rule, Rule::Read) { "const " } else { "" };
        let restrict = if self.one_in(4) { "restrict" } else { "" };
        let (word, words_per_element) = element.words();
        let ty = format!("{space} {constness}{element} *{restrict}");
        self.parameter(ty, name, Argument::Buffer { word, words_per_element });
        self.scope.arrays.push(Array { name: name.into(), space, element, length: None, rule });
    }

    /// Passes the latest buffer a second time.
    fn alias(&mut self) {
        let (name, array) =
            (self.name("again"), self.scope.arrays.last().expect("a buffer").clone());
        let original = self.parameters.last_mut().expect("a buffer");
        original.declaration = original.declaration.replace("restrict", "");
        self.parameter(
            format!("global {} *", array.element),
            &name,
            Argument::Alias(array.name.clone()),
        );
        self.scope.arrays.push(Array { name, ..array });
    }

    fn constant_table(&mut self) {
        let (name, ty, length) =
            (self.name("table"), self.scalar_type(), self.any(&[3, 4, 8, 16, 20, 32, 64, 256]));
        let values: Vec<_> = (0..length).map(|_| self.literal(ty)).collect();
        self.preamble += &format!("constant {ty} {name}[{length}] = {{{}}};\n", values.join(", "));
        let (element, length) = (Element::Plain(ty), Some(length));
        self.scope.arrays.push(Array {
            name,
            space: "constant",
            element,
            length,
            rule: Rule::Read,
        });
    }

    pub(super) fn array(&mut self, wanted: impl Fn(&Array) -> bool) -> Option<Array> {
        let arrays: Vec<_> = self.scope.arrays.iter().filter(|array| wanted(array)).collect();
        self.rng.choice(arrays).cloned()
    }

    /// The first of `width` elements in a row that the array's rule allows, if there are so many.
    pub(super) fn access(&mut self, array: &Array, width: i128, may_guard: bool) -> Option<Access> {
        let (index, guard) = match &array.rule {
            Rule::Own { count, stride, .. } if width > *count || width > 1 && *stride > 1 => {
                return None;
            }
            Rule::Own { first, count, .. } if width == *count => {
                (first.within(&self.scope.items), None)
            }
            Rule::Own { first, count, stride } => {
                let fixed = self.rng.i128(0..*count);
                let which = if self.one_in(3) { self.index() } else { self.constant(fixed) };
                let (which, _) = self.fit(&which, count - width + 1, false);
                let which =
                    combined(&which.cast(which.ty.common(Ty::INT)), "*", &self.constant(*stride));
                (combined(first, "+", &which), None)
            }
            _ => {
                let usual =
                    self.any(&[MAX_ELEMENTS, MAX_ELEMENTS, self.range.items() as i128 + 16, 40]);
                let room =
                    Some(array.length.unwrap_or(usual) - width + 1).filter(|&room| room > 0)?;
                let index = self.index();
                self.fit(&index, room, may_guard)
            }
        };
        self.reach(array, index.span().1 + width);
        Some(Access { index, guard })
    }

    pub(super) fn reach(&mut self, array: &Array, end: i128) {
        let length = self.lengths.entry(array.name.clone()).or_default();
        *length = (*length).max(end as usize);
    }

    pub(super) fn element_access(&mut self, array: &Array, may_guard: bool) -> (String, Access) {
        let access = self.access(array, 1, may_guard).expect("one element is always allowed");
        let (Array { name, space, element, .. }, index) = (array, &access.index.text);
        let forms = [
            (40, "NAME[INDEX]"),
            (4, "(*(NAME + INDEX))"),
            (1, "((TYPE volatile *)NAME)[INDEX]"),
            (1, "(*(TYPE *)((size_t)NAME + INDEX * sizeof(*NAME)))"),
            (1, "NAME[(NAME + INDEX) - NAME]"),
        ];
        let form = self.choose("access", &forms).replace("TYPE", &format!("{space} {element}"));
        (form.replace("NAME", name).replace("INDEX", index), access)
    }

    /// An expression that reads memory, and its type.
    pub(super) fn load(&mut self) -> (String, Ty) {
        let array = self.array(Array::is_readable).expect("there is always an input");
        if self.choose("reinterpret", &[(20, false), (1, true)])
            && let Some(load) = self.reinterpreting_load()
        {
            return load;
        }
        let lanes = self.choose("load width", &[(24, 1), (1, 2), (1, 3), (2, 4), (1, 8)]);
        let wide = array.scalar().filter(|_| lanes > 1);
        let wide = wide.and_then(|ty| Some((ty, self.access(&array, lanes as i128, true)?)));
        let (text, ty, access) = if let Some((ty, access)) = wide {
            (
                format!("vload{lanes}(0, {} + {})", array.name, access.index.text),
                ty.with_lanes(lanes),
                access,
            )
        } else {
            let ((text, access), (part, ty)) =
                (self.element_access(&array, true), self.any(&array.element.parts()));
            (text + &part, ty, access)
        };
        match access.guard {
            Some(guard) => {
                (format!("(({ty})({} ? {text} : {}))", guard.text, self.literal(ty)), ty)
            }
            None => (text, ty),
        }
    }

    /// Reads the bytes of an array as something else, with no more alignment than that needs.
    fn reinterpreting_load(&mut self) -> Option<(String, Ty)> {
        // A computed NaN's bits may differ between engines.
        let has_fixed_bits = |array: &Array| {
            array.is_input() || array.is_readable() && !array.element.words().0.is_float()
        };
        let array = self.array(has_fixed_bits)?;
        let (word, count) = array.element.words();
        let (bytes, halves) = (word.bits as usize / 8 * count, word.bits >= 16 && self.rng.bool());
        let width = self.any(&[1, 2, 4]);
        let access = self.access(&array, width, false)?;
        let room = bytes * width as usize / if halves { 2 } else { 1 };
        let lanes = self.any(&[2, 3, 4, 8]);
        let (at, (name, space)) =
            (self.rng.usize(..=room.checked_sub(lanes)?), (array.name, array.space));
        let (function, ty, lane) =
            if halves { ("vload_half", Ty::FLOAT, "half") } else { ("vload", Ty::UCHAR, "uchar") };
        let pointer = format!("({space} const {lane} *)({name} + {}) + {at}", access.index.text);
        Some((format!("{function}{lanes}(0, {pointer})"), ty.with_lanes(lanes)))
    }

    pub(super) fn store(&mut self) {
        let Some(array) = self.array(|array| array.is_writable() && array.name != "result") else {
            return;
        };
        self.store_to(&array);
    }

    pub(super) fn store_to(&mut self, array: &Array) {
        let lanes = self.any(&[1, 1, 1, 2, 3, 4]);
        let wide = array.scalar().filter(|_| lanes > 1);
        if let Some((ty, access)) =
            wide.and_then(|ty| Some((ty, self.access(array, lanes as i128, true)?)))
        {
            let value = self.value(ty.with_lanes(lanes));
            let place = format!("{} + {}", array.name, access.index.text);
            return self.line(&access.guarded(&format!("vstore{lanes}({value}, 0, {place});")));
        }
        let (place, access) = self.element_access(array, true);
        let statement = match array.element {
            Element::Record(_) if self.rng.bool() => {
                format!("{place} = ({}){};", array.element, self.initializer(array.element))
            }
            _ => {
                let (part, ty) = self.any(&array.element.parts());
                self.assignment(&(place + &part), ty)
            }
        };
        self.line(&access.guarded(&statement));
    }

    pub(super) fn initializer(&mut self, element: Element) -> String {
        let values: Vec<_> =
            element.parts().into_iter().map(|(_, ty)| self.expression(ty, 1)).collect();
        match element {
            Element::Plain(_) => values.concat(),
            Element::Record(_) => format!("{{{}}}", values.join(", ")),
        }
    }

    /// A store or an atomic operation that many work-items may make on one element.
    pub(super) fn shared_update(&mut self) {
        let Some(array) = self.array(|array| !array.is_readable()) else { return self.store() };
        let ty = array.scalar().expect("shared arrays hold scalars");
        let (place, access) = self.element_access(&array, true);
        let prefix = if ty.bits == 64 { "atom" } else { "atomic" };
        let statement = match array.rule {
            Rule::Mark(mark) => format!("{place} = {mark};"),
            Rule::Atomic(op @ ("inc" | "dec")) => format!("{prefix}_{op}(&{place});"),
            Rule::Atomic(op) => format!("{prefix}_{op}(&{place}, {});", self.value(ty)),
            _ => unreachable!("the array is not readable"),
        };
        self.line(&access.guarded(&statement));
    }

    /// Uses the results of atomic operations, in ways that their order cannot affect.
    pub(super) fn atomic_result(&mut self) {
        let is_word =
            |array: &Array| array.scalar().is_some_and(|ty| ty == Ty::INT || ty == Ty::UINT);
        let own = self.array(|array| matches!(array.rule, Rule::Own { .. }) && is_word(array));
        if let Some(array) = own.filter(|_| self.rng.bool()) {
            let (ty, (place, _)) =
                (array.scalar().expect("a word"), self.element_access(&array, false));
            let (op, value) = (self.any(&["xchg", "add", "max", "xor", "cmpxchg"]), self.value(ty));
            let expected =
                if op == "cmpxchg" { format!("{place} ^ (id & 1), ") } else { String::new() };
            return emit!(self, "hash ^= atomic_{op}(&{place}, {expected}{value});");
        }
        // Each ticket goes to some work-item, so the sum over all of them is fixed.
        let (slot, amount) = (2 * self.rng.u32(..4), self.rng.u32(1..4));
        let take = format!("atomic_add(&tickets[{}], {amount})", slot + 8 * amount);
        emit!(self, "atomic_add(&tickets[{}], rotate({take}, 9u) * 2654435761u);", slot + 1);
    }

    /// Declares a private array, or a union of several.
    pub(super) fn private_array(&mut self) {
        let name = self.name("array");
        let mut add = Vec::new();
        if self.one_in(5) {
            let values: Vec<_> = (0..4).map(|_| self.expression(Ty::UINT, 1)).collect();
            let members = "uint w[4]; uchar b[16]; short h[8]; ulong q[2]; int4 v[1];";
            emit!(self, "union {{ {members} }} {name} = {{{{{}}}}};", values.join(", "));
            let views = [
                ("w", Ty::UINT, 4),
                ("b", Ty::UCHAR, 16),
                ("h", Ty::SHORT, 8),
                ("q", Ty::ULONG, 2),
            ];
            let views = views.into_iter().chain([("v", Ty::INT.with_lanes(4), 1)]);
            add.extend(
                views.map(|(view, ty, length)| {
                    (format!("{name}.{view}"), Element::Plain(ty), length)
                }),
            );
        } else {
            let (element, length) = (self.element(), self.any(&[1, 2, 3, 4, 4, 5, 8, 8, 16, 37]));
            if length <= 4 || self.scope.trips > 4 || self.one_in(4) {
                let values: Vec<_> =
                    (0..length.min(4)).map(|_| self.initializer(element)).collect();
                emit!(self, "{element} {name}[{length}] = {{{}}};", values.join(", "));
            } else {
                emit!(self, "{element} {name}[{length}];");
                self.fill(&name, element, "0", "1", length);
            }
            add.push((name, element, length));
        }
        let array = |(name, element, length)| Array {
            name,
            space: "private",
            element,
            length: Some(length),
            rule: Rule::Any,
        };
        self.scope.arrays.extend(add.into_iter().map(array));
    }

    /// Writes a loop that gives each element its first value.
    pub(super) fn fill(
        &mut self,
        name: &str,
        element: Element,
        start: &str,
        step: &str,
        length: i128,
    ) {
        let counter = self.name("i");
        let value = self.scoped(|g| {
            g.scope
                .indices
                .push(Index::new(&counter, Ty::INT, &g.scope.items, |_| (0, length - 1)));
            g.initializer(element)
        });
        let cast = element.cast();
        emit!(self, "for (int {counter} = {start}; {counter} < {length}; {counter} += {step}) {{");
        emit!(self, "{name}[{counter}] = {cast}{value};\n}}");
    }

    /// Declares a pointer into one of two arrays, as an array of its own.
    pub(super) fn pointer(&mut self) {
        // Tiles change their rule, which a pointer would not follow.
        let is_steady =
            |array: &Array| matches!(array.rule, Rule::Read | Rule::Any) && array.space != "local";
        let Some(array) = self.array(is_steady) else { return };
        let generic = self.modern && array.space != "constant" && self.rng.bool();
        let is_like =
            |other: &Array| other.space == array.space || generic && other.space != "constant";
        let other = self
            .array(|other| is_steady(other) && other.element == array.element && is_like(other));
        let (other, length) =
            (other.expect("the array is like itself"), self.any(&[1, 2, 4, 9, 40]));
        let writable = array.is_writable() && other.is_writable();
        let space = if generic || array.space.is_empty() { "" } else { array.space };
        let ty = format!("{space} {}{} *", if writable { "" } else { "const " }, array.element);
        let mut start = |array: &Array| {
            Some(format!(
                "({ty})({} + {})",
                array.name,
                self.access(array, length, false)?.index.text
            ))
        };
        let Some((first, second)) = start(&array).zip(start(&other)) else { return };
        let value = if self.one_in(5) {
            let (table, which) = (self.name("pointers"), self.index());
            emit!(self, "{ty}{table}[2] = {{{first}, {second}}};");
            format!("{table}[{} & 1]", which.text)
        } else if self.rng.bool() {
            first
        } else {
            format!("{} ? {first} : {second}", self.condition().text)
        };
        let name = self.name("p");
        emit!(self, "{ty}{name} = {value};");
        let rule = if writable { Rule::Any } else { Rule::Read };
        self.scope.arrays.push(Array {
            name,
            space,
            element: array.element,
            length: Some(length),
            rule,
        });
    }

    pub(super) fn store_hash(&mut self) {
        let result = self.array(|array| array.name == "result").expect("there is always a result");
        let (place, _) = self.element_access(&result, false);
        emit!(self, "{place} = hash;");
    }
}

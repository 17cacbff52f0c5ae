//! Functions of sub-groups, wherever a statement may stand but in a loop with two entries.
//!
//! These rely on what the driver defines beyond the specification: any function may be called by
//! some items only, an index wraps around the sub-group, and an inactive item gives zero.

use super::types::{Element, Ty};
use super::{Argument, Generator, emit};

type Statement = fn(&mut Generator);
type Form = fn(&mut Generator, Ty) -> String;

const BARRIER: &str = "sub_group_barrier(CLK_LOCAL_MEM_FENCE);";

impl Generator {
    /// Declares what only a kernel can. Helpers do without it.
    pub(super) fn declare_sub_group_memory(&mut self) {
        emit!(self, "local uint mailbox[{}];", self.most_members());
        emit!(
            self,
            "uint postbox = get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id();"
        );
    }

    pub(super) fn declare_polled_flag(&mut self) {
        self.parameter("global uint *", "never_set", Argument::Fixed("[0]".into()));
    }

    pub(super) fn sub_group_statement(&mut self) {
        let forms: &[(u32, Statement)] = &[
            (12, Self::sub_group_value),
            (3, Self::vote_and_branch),
            (2, Self::loop_over_keys),
            (2, Self::butterfly),
            (1, Self::mail),
            (1, Self::poll),
        ];
        self.choose("sub-group statement", forms)(self);
    }

    fn sub_group_value(&mut self) {
        let forms: &[(u32, Form)] = &[
            (4, Self::combination),
            (4, Self::shuffle_call),
            (2, |g, ty| format!("({ty})({} & 0x7f7f)", g.ballot_call())),
            (1, |g, ty| format!("({ty})({} != 0)", g.vote())),
        ];
        let (name, ty) = (self.name("v"), self.scalar_type());
        let value = self.choose("sub-group value", forms)(self, ty);
        emit!(self, "{ty} {name} = {value};");
        self.add_variable(&name, Element::Plain(ty), true);
    }

    fn combination(&mut self, ty: Ty) -> String {
        let keys = ["add", "min", "max", "mul", "and", "or", "xor"];
        let key = self.any(&keys[..if ty.is_float() { 4 } else { keys.len() }]);
        let value = format!("({ty})({})", self.value(ty));
        match self.any(&["reduce", "reduce", "scan_inclusive", "scan_exclusive", "clustered"]) {
            "clustered" => {
                format!("sub_group_clustered_reduce_{key}({value}, {})", self.any(&[1, 2, 4, 8]))
            }
            form => format!("sub_group_non_uniform_{form}_{key}({value})"),
        }
    }

    fn shuffle_call(&mut self, ty: Ty) -> String {
        let index = match self.rng.u32(..4) {
            0 => self.uniform_index().text,
            1 => self.index().text,
            2 => self.data_index().text,
            _ => self.rng.u32(..32).to_string(),
        };
        let value = format!("({ty})({})", self.value(ty));
        let names = ["shuffle", "shuffle_xor", "shuffle_up", "shuffle_down", "rotate", "broadcast"];
        match self.rng.u32(..8) {
            0 => format!("sub_group_broadcast_first({value})"),
            1 => format!("sub_group_clustered_rotate({value}, {index}, {})", self.any(&[2, 4, 8])),
            _ => format!("sub_group_{}({value}, {index})", self.any(&names)),
        }
    }

    fn ballot_call(&mut self) -> String {
        let ballot = format!("sub_group_ballot({})", self.condition().text);
        let uses = ["bit_count", "inclusive_scan", "exclusive_scan", "find_lsb", "find_msb"];
        match self.rng.u32(..6) {
            0 => format!("get_sub_group_{}()", self.any(&["id", "local_id", "size"])),
            1 | 2 => format!("({ballot}.x % 32749)"),
            _ => format!("sub_group_ballot_{}({ballot})", self.any(&uses)),
        }
    }

    fn vote(&mut self) -> String {
        match self.rng.u32(..4) {
            0 => "sub_group_elect()".into(),
            1 => format!("sub_group_non_uniform_all_equal((int)({}))", self.index().text),
            _ => format!("sub_group_{}({})", self.any(&["any", "all"]), self.condition().text),
        }
    }

    fn vote_and_branch(&mut self) {
        emit!(self, "if ({}) {{", self.vote());
        self.block(&self.scope.items.clone(), false);
        self.line("}");
    }

    /// Runs a block once for each key that the active items hold, for the items with that key.
    fn loop_over_keys(&mut self) {
        let (name, key) = (self.name("key"), self.data_index().text);
        emit!(self, "uint {name} = (uint)({key}) % 3;");
        let (open, leave, close) = self.any(&[
            ("for (;;) {", "break;", "}"),
            ("while (# < 3) {", "# = 3;", "}"),
            ("do {", "# = 3;", "} while (# < 3);"),
        ]);
        let [open, leave, close] = [open, leave, close].map(|text| text.replace('#', &name));
        emit!(self, "{open}\nif (sub_group_broadcast_first({name}) == {name}) {{");
        self.scoped(|g| {
            g.scope.exits.retain(|exit| exit.statement.starts_with("return"));
            g.line("hash += sub_group_ballot(1).x;");
            g.block(&g.scope.items.clone(), false);
        });
        emit!(self, "{leave}\n}}\n{close}");
    }

    fn butterfly(&mut self) {
        let (step, name) = (self.name("s"), self.any(&["xor", "up", "down"]));
        let size = self.any(&["get_sub_group_size()", "get_max_sub_group_size()"]);
        emit!(self, "for (uint {step} = {size} / 2; {step} > 0; {step} >>= 1)");
        emit!(self, "hash = hash * 3 + sub_group_shuffle_{name}(hash, {step});");
    }

    /// Passes a value through local memory to an active item.
    fn mail(&mut self) {
        if self.scope.in_helper || !self.body.contains("mailbox") {
            return self.sub_group_value();
        }
        let (from, index) = (self.name("from"), self.index().text);
        emit!(self, "mailbox[postbox] = hash + postbox;\n{BARRIER}");
        emit!(self, "uint {from} = sub_group_shuffle(postbox + 1, {index});");
        emit!(self, "hash += {from} ? mailbox[{from} - 1] : 1;\n{BARRIER}");
    }

    /// Polls for long enough that the sub-group has to stop, and go on later.
    fn poll(&mut self) {
        if self.scope.trips > 4 || !self.parameters.iter().any(|it| it.name == "never_set") {
            return self.sub_group_value();
        }
        let (name, extra) = (self.name("n"), self.index().text);
        let goes_on = format!("{name} < 250 + (({extra}) & 15) && atomic_or(never_set, 0) == 0");
        emit!(self, "for (uint {name} = 0; {goes_on}; {name}++) hash += {name};");
    }
}

//! The operations that the work-items of a sub-group run together.
//!
//! A *sub-group* is a run of work-items with consecutive linear local ids. Its *active* items at an
//! instruction are those that reach it in the same trip of every natural loop around it. A pass
//! must keep that set: it may not move, merge or copy the instruction but with whole trips.

use std::fmt;
use std::str::FromStr;

use crate::eval::eval;
use crate::{Binary, Op, Type};

/// The sizes that a kernel may ask for.
pub const SUB_GROUP_SIZES: [u32; 3] = [8, 16, 32];
/// The size in any other kernel, on every target.
pub const DEFAULT_SUB_GROUP_SIZE: u32 = 16;

/// Each is for item code. Operands are listed in brackets.
///
/// Where values are combined, an inactive item counts as [`Binary::identity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubGroupOp {
    /// Orders the accesses of the active items.
    Barrier,
    /// `[condition]`: an `i32` with a bit for each active item in which it holds.
    Ballot,
    /// `[x, index: i32]`: `x` in the item at `index` modulo the size; zero if that is inactive.
    Shuffle,
    /// `[x, cluster: i32]`: combines the items of each aligned cluster, whose size is a power of
    /// two. The lower half meets the upper half lane by lane, until one value is left.
    Reduce(Binary),
    /// `[x]`: combines the items up to this one. Each takes in the value 1, 2, 4 and so on items
    /// before it, in turn.
    Scan(Binary),
    /// `[x]`: what [`Self::Scan`] gives the item before this one, active or not.
    ExclusiveScan(Binary),
    /// False, which the optimiser must not know. An edge behind it keeps a block in its loop.
    Never,
    /// Says that the whole group comes here, so that a barrier may take its place.
    Muster,
    /// Lets the group's other sub-groups run.
    Yield,
}

const PLAIN: [(&str, SubGroupOp); 6] = [
    ("barrier", SubGroupOp::Barrier),
    ("ballot", SubGroupOp::Ballot),
    ("shuffle", SubGroupOp::Shuffle),
    ("never", SubGroupOp::Never),
    ("muster", SubGroupOp::Muster),
    ("yield", SubGroupOp::Yield),
];

type Combining = fn(Binary) -> SubGroupOp;

const COMBINING: [(&str, Combining); 3] = [
    ("reduce_", SubGroupOp::Reduce),
    ("scan_inclusive_", SubGroupOp::Scan),
    ("scan_exclusive_", SubGroupOp::ExclusiveScan),
];

impl SubGroupOp {
    /// What the operation combines values with.
    pub fn combiner(self) -> Option<Binary> {
        match self {
            Self::Reduce(op) | Self::Scan(op) | Self::ExclusiveScan(op) => Some(op),
            _ => None,
        }
    }

    /// Whether it can give `ty` from operands of these types, if its combiner takes `ty`.
    pub(crate) fn takes(self, ty: Type, operands: &[Type]) -> bool {
        let is_number = ty.is_number() && !ty.is_packet();
        let has_identity = || self.combiner().is_none_or(|op| op.identity(ty).is_some());
        match self {
            Self::Barrier | Self::Muster | Self::Yield => ty.is_void() && operands.is_empty(),
            Self::Never => ty == Type::BOOL && operands.is_empty(),
            Self::Ballot => ty == Type::I32 && operands == [Type::BOOL],
            Self::Shuffle | Self::Reduce(_) => {
                is_number && has_identity() && operands == [ty, Type::I32]
            }
            Self::Scan(_) | Self::ExclusiveScan(_) => {
                is_number && has_identity() && operands == [ty]
            }
        }
    }

    /// The result for each item of a sub-group, from the operands of those that are active.
    pub(crate) fn eval(self, ty: Type, items: &[Option<[u64; 2]>]) -> Vec<u64> {
        let (size, combiner) = (items.len(), self.combiner());
        let absent = combiner.and_then(|op| op.identity(ty)).unwrap_or(0);
        let mut values: Vec<u64> =
            items.iter().map(|item| item.map_or(absent, |it| it[0])).collect();
        let combine = |op, x, y| eval(Op::Binary(op), ty, ty, &[x, y]).expect("a binary operation");
        let steps = (0..size.ilog2()).map(|power| 1usize << power);
        match self {
            Self::Barrier | Self::Never | Self::Muster | Self::Yield => {}
            Self::Ballot => {
                values = vec![values.iter().rfold(0, |bits, bit| bits << 1 | bit); size]
            }
            Self::Shuffle => {
                let source = |item: &Option<[u64; 2]>| item.map_or(0, |it| it[1] as usize % size);
                values = items.iter().map(|item| values[source(item)]).collect();
            }
            Self::Reduce(op) => {
                let cluster = items.iter().flatten().next().map_or(0, |item| item[1]);
                for step in steps.rev().filter(|&step| (step as u64) < cluster) {
                    let pair = |at: usize| combine(op, values[at & !step], values[at | step]);
                    values = (0..size).map(pair).collect();
                }
            }
            Self::Scan(op) | Self::ExclusiveScan(op) => {
                let before = |values: &[u64], at: usize, by| {
                    at.checked_sub(by).map_or(absent, |at| values[at])
                };
                for step in steps {
                    let pair = |at| combine(op, before(&values, at, step), values[at]);
                    values = (0..size).map(pair).collect();
                }
                if self == Self::ExclusiveScan(op) {
                    values = (0..size).map(|at| before(&values, at, 1)).collect();
                }
            }
        }
        values
    }
}

const PREFIX: &str = "sub_group_";

/// As in `sub_group_ballot` and `sub_group_scan_exclusive_fadd`.
impl fmt::Display for SubGroupOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.combiner() {
            Some(op) => COMBINING.iter().find(|(_, make)| make(op) == *self).map(|entry| entry.0),
            None => PLAIN.iter().find(|(_, op)| op == self).map(|entry| entry.0),
        };
        let combiner = self.combiner().map_or("", <&str>::from);
        write!(f, "{PREFIX}{}{combiner}", name.expect("the tables name every operation"))
    }
}

impl FromStr for SubGroupOp {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let name = text.strip_prefix(PREFIX).ok_or(())?;
        let plain = PLAIN.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
        let combining =
            |&(form, make): &(&str, Combining)| name.strip_prefix(form)?.parse().ok().map(make);
        plain.or_else(|| COMBINING.iter().find_map(combining)).ok_or(())
    }
}

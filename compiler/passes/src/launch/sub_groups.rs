//! Lays the sub-groups of a kernel over lanes.
//!
//! A sub-group is a run of linear local ids, and must be a run of a gang's lanes. It is that by
//! itself if rows are a whole number of sub-groups long, or if a group is one row. Otherwise the
//! group is *straightened*: it runs as a single row, and its ids are worked out from the position.
//!
//!     10 by 3 work-items, in sub-groups of 16:   position  0 ... 9 10 ... 15 | 16 ... 19 20 ... 29
//!                                                       y  0 ... 0  1 ...  1 |  1 ...  1  2 ...  2

use gantry_ir::{
    Binary, Builder, Compare, DEFAULT_SUB_GROUP_SIZE, Function, Op, Query, Type, Value,
};

use super::id_type;
use super::turns::YIELD;
use crate::Facts;
use crate::edit::{product, query, rewrite};
use crate::scalar::splice;

/// What the sub-groups of a kernel ask of its arrangement.
#[derive(Clone, Copy)]
pub struct SubGroups {
    pub size: u32,
    /// Whether every row of every group starts a sub-group, so that a gang may span groups.
    pub are_aligned: bool,
    pub is_straightened: bool,
    /// The positions in a straightened group for each work-item. Sub-groups that take turns cannot
    /// share a packet, so one that is narrower leaves the other lanes off.
    pub stretch: u32,
}

impl SubGroups {
    /// `None` if optimised item code has no operation of theirs.
    pub fn of(func: &Function, facts: &Facts, lanes: u32) -> Option<Self> {
        let mut ops = func.insts.values().map(|inst| inst.op).filter(|op| op.is_sub_group());
        let first = ops.next()?;
        let take_turns = ops.chain([first]).any(|op| op == YIELD);
        let size = sub_group_size(facts);
        let is_one_row = (1..3).all(|d| facts.known(Query::EnqueuedLocalSize(d)) == Some(1));
        let width = if is_one_row { Query::EnqueuedLocalSize(0) } else { Query::LocalSize(0) };
        let are_aligned = facts.known(width).is_some_and(|width| width.is_multiple_of(size.into()));
        let fills_packets = facts.known(width).is_some_and(|width| width >= lanes.into());
        let is_straightened = take_turns || !(is_one_row || are_aligned && fills_packets);
        let stretch = if take_turns { lanes.div_ceil(size) } else { 1 };
        Some(Self { size, are_aligned: are_aligned && !is_straightened, is_straightened, stretch })
    }

    /// The positions that a straightened group of `items` takes.
    pub fn positions(self, items: u64) -> u64 {
        let size = if self.stretch == 1 { 1 } else { self.size.into() };
        items.next_multiple_of(size) * u64::from(self.stretch)
    }

    /// As [`Self::positions`], for a group whose size is known only as it runs.
    pub fn emit_positions(self, b: &mut Builder, size: [Value; 3]) -> Value {
        let items = product(b, size);
        if self.stretch == 1 {
            return items;
        }
        let padded = b.binary_imm(Binary::Add, items, i64::from(self.size) - 1);
        let whole = b.binary_imm(Binary::And, padded, -i64::from(self.size));
        b.binary_imm(Binary::Mul, whole, self.stretch.into())
    }

    /// Rewrites item code so that the local id of dimension 0 is the position in a straightened
    /// group, and no other query depends on the work-item or on the group's size.
    pub fn straighten(self, func: &mut Function, facts: &Facts) {
        rewrite(func, |b, value| {
            let narrow = match b.func[value].op {
                Op::Query(Query::LocalSize(d)) => local_size(b, facts, d),
                Op::Query(Query::LocalId(d)) => self.local_id(b, facts, d),
                Op::Query(Query::GlobalId(d)) => return Some(self.global_id(b, facts, d)),
                _ => return None,
            };
            Some(b.resize(Type::I64, false, narrow))
        });
        if self.stretch > 1 {
            *func = self.without_gaps(func, facts);
        }
    }

    /// The linear local id, and whether a work-item stands at this position at all.
    fn linear_id(self, b: &mut Builder) -> (Value, Value) {
        let (position, pitch) = (query(b, Query::LocalId(0), Type::I32), self.size * self.stretch);
        if self.stretch == 1 {
            return (position, b.int(Type::BOOL, 1));
        }
        let [number, lane] =
            [Binary::DivU, Binary::RemU].map(|op| b.binary_imm(op, position, pitch.into()));
        let first = b.binary_imm(Binary::Mul, number, self.size.into());
        (b.binary(Binary::Add, first, lane), b.compare_imm(Compare::LtU, lane, self.size.into()))
    }

    fn local_id(self, b: &mut Builder, facts: &Facts, dimension: u8) -> Value {
        let mut id = self.linear_id(b).0;
        for earlier in 0..dimension {
            let size = local_size(b, facts, earlier);
            id = b.binary(Binary::DivU, id, size);
        }
        if (dimension + 1..3).all(|later| facts.known(Query::LocalSize(later)) == Some(1)) {
            return id;
        }
        let size = local_size(b, facts, dimension);
        b.binary(Binary::RemU, id, size)
    }

    fn global_id(self, b: &mut Builder, facts: &Facts, dimension: u8) -> Value {
        let ty = id_type(facts);
        let (before, offset) =
            (items_before(b, dimension, ty), query(b, Query::GlobalOffset(dimension), ty));
        let (first, local) =
            (b.binary(Binary::Add, before, offset), self.local_id(b, facts, dimension));
        let local = b.resize(ty, false, local);
        let id = b.binary(Binary::Add, first, local);
        b.resize(Type::I64, false, id)
    }

    /// A copy of `func` that does nothing at the positions where no work-item stands.
    fn without_gaps(self, func: &Function, facts: &Facts) -> Function {
        let mut guarded = Function::new(func.name.clone(), &[], Type::VOID);
        let mut b = Builder::new(&mut guarded, Function::ENTRY);
        let ((id, is_in_sub_group), size) =
            (self.linear_id(&mut b), [0, 1, 2].map(|d| local_size(&mut b, facts, d)));
        let items = product(&mut b, size);
        let is_in_group = b.compare(Compare::LtU, id, items);
        let exists = b.binary(Binary::And, is_in_sub_group, is_in_group);
        let [body, done] = [(); 2].map(|()| b.func.add_block());
        b.branch(exists, body, done);
        b.block = body;
        splice(&mut b, func, &[]);
        guarded
    }
}

fn sub_group_size(facts: &Facts) -> u32 {
    facts.known(Query::SubGroupSize).map_or(DEFAULT_SUB_GROUP_SIZE, |size| size as u32)
}

fn items_before(b: &mut Builder, dimension: u8, ty: Type) -> Value {
    let [group, size] =
        [Query::GroupId, Query::EnqueuedLocalSize].map(|it| query(b, it(dimension), ty));
    b.binary(Binary::Mul, group, size)
}

fn local_size(b: &mut Builder, facts: &Facts, dimension: u8) -> Value {
    if let Some(known) = facts.known(Query::LocalSize(dimension)) {
        return b.func.constant(Type::I32, known);
    }
    let before = items_before(b, dimension, Type::I64);
    let [all, most] =
        [Query::GlobalSize, Query::EnqueuedLocalSize].map(|it| query(b, it(dimension), Type::I64));
    let left = b.binary(Binary::Sub, all, before);
    let size = b.binary(Binary::MinU, left, most);
    b.resize(Type::I32, false, size)
}

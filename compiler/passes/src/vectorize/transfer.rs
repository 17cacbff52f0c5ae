//! The shape of one instruction's result, from the shapes of its operands.
//!
//! The base of an indexed result is always the same instruction on the operands' bases, so only
//! the offsets and the base's known bits are worked out here.

use gantry_ir::eval::eval;
use gantry_ir::{Binary, Cast, Compare, Op, Type, Unary};
use smallvec::SmallVec;

use super::shape::{LowBits, OffsetTable, Offsets, Shape};

/// A wrap-around or a division is assumed to miss a gang only if its period is this many gangs.
const MIN_PERIOD_IN_GANGS: u64 = 4;

/// An instruction with its operands' shapes.
pub struct Operation<'a> {
    pub op: Op,
    pub ty: Type,
    /// The type of the first operand.
    pub operand: Type,
    pub args: &'a [Shape],
}

/// Whether a gang that is clear of the edges takes `arm` of a selection rather than `other`.
pub fn is_usual(table: &OffsetTable, arm: Shape, other: Shape) -> bool {
    !arm.is_uniform() && !is_mirror(table, arm, other)
}

/// Whether `arm` falls along the lanes while `other` rises, as an index does past a mirrored edge.
fn is_mirror(table: &OffsetTable, arm: Shape, other: Shape) -> bool {
    let bounds = |shape: Shape| shape.likely().map(|offsets| table.bounds(offsets));
    matches!((bounds(arm), bounds(other)), (Some((..0, 0)), Some((0, 1..))))
}

impl Operation<'_> {
    /// The shape that holds for every gang.
    pub fn shape(&self, table: &mut OffsetTable) -> Shape {
        match self.op {
            Op::Load(_) if self.args[0].is_uniform() => return Shape::UNIFORM,
            op if !op.is_pure() => return Shape::VARYING,
            _ => {}
        }
        if let Some(shape) = self.constant(table) {
            return shape;
        }
        if self.op == Op::Select {
            return self.select(table);
        }
        if self.args.iter().all(|arg| arg.is_uniform()) {
            return Shape::uniform(self.base());
        }
        if self.args.iter().all(|arg| !arg.is_varying())
            && let Some(offsets) = self.linear(table).or_else(|| self.by_alignment(table))
        {
            return Shape::Indexed { offsets, base: self.base() };
        }
        let likely =
            self.linear(table).or_else(|| self.usual(table)).or_else(|| self.by_high_bits());
        Shape::Varying { likely: likely.filter(|_| self.ty.is_int()) }
    }

    /// The shape that holds for gangs that are clear of every limit and wrap-around, which
    /// [`super::guard`] can test.
    pub fn assumed_shape(&self, table: &mut OffsetTable) -> Option<Shape> {
        let testable = |arg: &Shape| {
            arg.offsets().is_some_and(|offsets| table.span(offsets) <= self.operand.ones() / 4)
        };
        if self.op == Op::Select {
            let kept = self.args[if is_usual(table, self.args[1], self.args[2]) { 1 } else { 2 }];
            let has_bases = self.args.iter().all(|arg| !arg.is_varying());
            let is_decided = self.args[0].is_uniform() && !kept.is_uniform();
            return (has_bases && is_decided && self.ty.is_int()).then_some(kept);
        }
        if !self.operand.is_int() || !self.args.iter().all(testable) {
            return None;
        }
        Some(Shape::Indexed { offsets: self.usual(table)?, base: self.base() })
    }

    fn constant_arg(&self, index: usize) -> Option<u64> {
        self.args[index].constant_base(self.operand).filter(|_| self.args[index].is_uniform())
    }

    /// Evaluates every lane, if every lane of each operand is known.
    fn constant(&self, table: &mut OffsetTable) -> Option<Shape> {
        let type_of = |index| match self.op {
            Op::Select if index > 0 => self.ty,
            Op::PtrNear if index > 0 => Type::I32,
            _ => self.operand,
        };
        let mut known = SmallVec::<[_; 3]>::new();
        for (index, arg) in self.args.iter().enumerate() {
            known.push((arg.offsets()?, arg.constant_base(type_of(index))?, type_of(index).ones()));
        }
        let lane = |table: &OffsetTable, lane| {
            let args: SmallVec<[u64; 3]> = known
                .iter()
                .map(|&(offsets, base, ones)| table.lane(offsets, base, lane) & ones)
                .collect();
            eval(self.op, self.ty, self.operand, &args)
        };
        let base = LowBits::constant(self.ty, lane(table, 0)?);
        if self.args.iter().all(|arg| arg.is_uniform()) {
            return Some(Shape::uniform(base));
        }
        let offsets = table.intern(self.ty, |table, index| lane(table, index).unwrap_or(0));
        Some(Shape::Indexed { offsets, base })
    }

    fn select(&self, table: &OffsetTable) -> Shape {
        let (condition, if_true, if_false) = (self.args[0], self.args[1], self.args[2]);
        match self.constant_arg(0) {
            Some(0) => if_false,
            Some(_) => if_true,
            None if condition.is_uniform() => if_true.join(if_false, self.ty),
            None if is_mirror(table, if_true, if_false) => {
                Shape::Varying { likely: if_false.likely() }
            }
            None if is_mirror(table, if_false, if_true) => {
                Shape::Varying { likely: if_true.likely() }
            }
            None => if_true.blend(if_false),
        }
    }

    /// The offsets of operations that wrapping does not disturb.
    fn linear(&self, table: &mut OffsetTable) -> Option<Offsets> {
        let offsets = |index: usize| self.args[index].likely();
        let combine = |table: &mut OffsetTable, x, x_factor: u64, y, y_factor: u64| {
            if x_factor == 1 && y == Offsets::ZERO && self.ty == self.operand {
                return Some(x);
            }
            Some(table.intern(self.ty, |table, lane| {
                let part = |offsets, factor: u64| table.lane(offsets, 0, lane).wrapping_mul(factor);
                part(x, x_factor).wrapping_add(part(y, y_factor))
            }))
        };
        let scale =
            |table: &mut OffsetTable, x, factor| combine(table, x, factor, Offsets::ZERO, 0);
        match self.op {
            Op::Binary(Binary::Add) | Op::PtrAdd => combine(table, offsets(0)?, 1, offsets(1)?, 1),
            Op::PtrNear if table.span(offsets(1)?) <= Op::NEAR_SLACK_BYTES as u64 => {
                combine(table, offsets(0)?, 1, offsets(1)?, 1)
            }
            Op::Binary(Binary::Sub) => combine(table, offsets(0)?, 1, offsets(1)?, u64::MAX),
            Op::Binary(Binary::Mul) => match (self.constant_arg(0), self.constant_arg(1)) {
                (_, Some(factor)) => scale(table, offsets(0)?, factor),
                (Some(factor), _) => scale(table, offsets(1)?, factor),
                _ => None,
            },
            Op::Binary(Binary::Shl) => scale(table, offsets(0)?, 1 << self.shift()?),
            Op::Binary(Binary::Xor)
                if self.ty.is_int() && self.constant_arg(1) == Some(self.ty.ones()) =>
            {
                scale(table, offsets(0)?, u64::MAX)
            }
            Op::Cast(Cast::Trunc) => scale(table, offsets(0)?, 1),
            _ => None,
        }
    }

    fn shift(&self) -> Option<u32> {
        Some(self.constant_arg(1)? as u32 & (self.ty.bits() - 1))
    }

    /// The offsets of operations that need the base's low bits, such as `id % 16`.
    fn by_alignment(&self, table: &mut OffsetTable) -> Option<Offsets> {
        if !self.operand.is_int() {
            return None;
        }
        // The sign bit stays out of it, so that signed and unsigned order agree on the rest.
        let count =
            self.args.iter().map(|arg| arg.base().count).min()?.min(self.operand.bits() - 1);
        let part = |arg: &Shape| arg.offsets().map(|offsets| (offsets, arg.base().limit(count)));
        let ((x, x_base), (y, y_base)) = (part(self.args.first()?)?, part(self.args.last()?)?);
        let within = table.stays_within(x, x_base) && table.stays_within(y, y_base);
        let low_parts = |table: &OffsetTable, lane, y_start| {
            let args = [table.lane(x, x_base.value, lane), table.lane(y, y_start, lane)];
            let args = args.map(|bits| bits & self.operand.ones());
            eval(self.op, self.ty, self.operand, &args).unwrap_or(0)
        };
        match self.op {
            Op::Cast(Cast::Sext | Cast::Zext) if within => Some(x),
            Op::Binary(Binary::And | Binary::Or | Binary::Xor) if within => {
                Some(table.intern(self.ty, |table, lane| low_parts(table, lane, y_base.value)))
            }
            // A constant that treats all unknown bits alike lets carries into them through.
            Op::Binary(Binary::And | Binary::Or | Binary::Xor) => {
                let constant = self.constant_arg(1)?;
                matches!(self.ty.signed(constant) >> count, 0 | -1)
                    .then(|| table.intern(self.ty, |table, lane| low_parts(table, lane, constant)))
            }
            Op::Binary(Binary::ShrS | Binary::ShrU) if table.stays_within(x, x_base) => {
                Some(self.shifted(table, x, x_base, self.shift()?))
            }
            Op::Compare(Compare::Eq | Compare::Ne) if x == y => Some(Offsets::ZERO),
            // Either the high bits decide, or the low bits say the same in every lane.
            Op::Compare(_) if within => {
                let first = low_parts(table, 0, y_base.value);
                (0..table.lanes())
                    .all(|lane| low_parts(table, lane, y_base.value) == first)
                    .then_some(Offsets::ZERO)
            }
            _ => None,
        }
    }

    fn shifted(&self, table: &mut OffsetTable, x: Offsets, base: LowBits, shift: u32) -> Offsets {
        table
            .intern(self.ty, |table, lane| (table.lane(x, base.value, lane) as i64 >> shift) as u64)
    }

    /// The offsets in a gang that meets no limit, edge or wrap-around.
    fn usual(&self, table: &mut OffsetTable) -> Option<Offsets> {
        let x = self.args.first()?.likely()?;
        let y = self.args.last()?.likely()?;
        let is_long = |period: u64| period / MIN_PERIOD_IN_GANGS > table.span(x);
        let long_divisor = || self.args[1].is_uniform() && self.constant_arg(1).is_none_or(is_long);
        match self.op {
            Op::Cast(Cast::Sext | Cast::Zext)
                if self.operand.is_int() && is_long(self.operand.ones()) =>
            {
                Some(x)
            }
            Op::Unary(Unary::Abs) => Some(x),
            Op::Compare(_) => Some(Offsets::ZERO),
            Op::Binary(Binary::MinS | Binary::MinU | Binary::MaxS | Binary::MaxU) => {
                Some(if x == Offsets::ZERO { y } else { x })
            }
            Op::Binary(Binary::DivS | Binary::DivU) if long_divisor() => Some(Offsets::ZERO),
            Op::Binary(Binary::RemS | Binary::RemU) if long_divisor() => Some(x),
            Op::Binary(Binary::ShrS | Binary::ShrU) => {
                let (shift, base) = (self.shift()?, self.args[0].base());
                if shift <= base.count {
                    return Some(self.shifted(table, x, base.limit(shift), shift));
                }
                is_long(1 << shift).then_some(Offsets::ZERO)
            }
            Op::Binary(Binary::And) => {
                let period = self.constant_arg(1)?.checked_add(1)?;
                (period.is_power_of_two() && is_long(period)).then_some(x)
            }
            Op::Binary(Binary::Mul | Binary::Shl) if x == Offsets::ZERO && y == Offsets::ZERO => {
                Some(x)
            }
            _ => None,
        }
    }

    /// The offsets if an unknown uniform operand concerns only bits in which the lanes agree, as the
    /// span of a sort's or a transform's pass mostly does.
    fn by_high_bits(&self) -> Option<Offsets> {
        let &[x, y] = self.args else { return None };
        let is_unknown = |arg: Shape| {
            arg.likely() == Some(Offsets::ZERO) && arg.constant_base(self.ty).is_none()
        };
        match self.op {
            Op::Binary(Binary::And | Binary::Or | Binary::Xor) if is_unknown(y) => x.likely(),
            Op::Binary(Binary::And | Binary::Or | Binary::Xor) if is_unknown(x) => y.likely(),
            Op::Binary(Binary::ShrS | Binary::ShrU) if is_unknown(y) => {
                x.likely().and(Some(Offsets::ZERO))
            }
            _ => None,
        }
    }

    /// What is known of the result's base.
    fn base(&self) -> LowBits {
        let (Some(x), Some(y)) = (self.args.first(), self.args.last()) else {
            return LowBits::NONE;
        };
        let (x, y) = (x.base(), y.base());
        let shared = x.count.min(y.count);
        let known = match self.op {
            _ if !self.ty.is_int() || !self.operand.is_int() => LowBits::NONE,
            Op::Binary(Binary::Add) | Op::PtrAdd => {
                LowBits::new(shared, x.value.wrapping_add(y.value))
            }
            Op::Binary(Binary::Sub) => LowBits::new(shared, x.value.wrapping_sub(y.value)),
            Op::Binary(Binary::Or) => LowBits::new(shared, x.value | y.value),
            Op::Binary(Binary::Xor) => LowBits::new(shared, x.value ^ y.value),
            Op::Binary(Binary::Mul) => LowBits::new(
                (x.count + y.zeros()).min(y.count + x.zeros()),
                x.value.wrapping_mul(y.value),
            ),
            Op::Binary(Binary::And) => {
                // Past the bits known of both, a known zero in either settles the result.
                let longer = if x.count > y.count { x } else { y };
                let zeros = longer.value.checked_shr(shared).unwrap_or(0).trailing_zeros();
                LowBits::new((shared + zeros).min(longer.count), x.value & y.value)
            }
            Op::Binary(Binary::Shl) => match self.shift() {
                Some(shift) => LowBits::new(x.count + shift, x.value << shift),
                None => LowBits::new(x.zeros(), 0),
            },
            Op::Binary(Binary::ShrS | Binary::ShrU) => {
                self.shift().map_or(LowBits::NONE, |shift| {
                    LowBits::new(x.count.saturating_sub(shift), x.value >> shift)
                })
            }
            Op::Cast(Cast::Sext | Cast::Zext | Cast::Trunc) => x,
            _ => LowBits::NONE,
        };
        known.limit(self.ty.bits())
    }
}

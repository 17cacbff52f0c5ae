//! Folds constants, applies algebra and numbers values, in one walk down the dominator tree.
//!
//! Each instruction becomes an [`Expr`] over operands that are already simplified. A rule either
//! declines it or gives the value that replaces it, building any new instructions through
//! [`Folder::make`], which simplifies them in turn. What no rule takes is looked up among the
//! expressions that dominate it.
//!
//! Gives: constants on the right of commutative operations; no subtraction of a constant and no
//! multiplication by a power of two; constant parts of addresses in [`gantry_ir::Mem::offset`].
//! Leaves behind unused instructions and unreachable blocks.
//!
//! No rule changes a result, but for the payload of a NaN.

mod access;
mod arithmetic;
mod bitwise;
mod casts;
mod compare;
mod control;
mod divide;
mod float;
mod numbering;
mod packets;
mod select;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::ReservedValue;
use gantry_ir::cfg::Cfg;
use gantry_ir::dominators::Dominators;
use gantry_ir::eval::eval;
use gantry_ir::{Binary, Block, Cast, Compare, Flags, Function, Inst, Op, Pos, Type, Value};
use smallvec::SmallVec;

use self::control::Paths;
pub use self::divide::reciprocal;
use self::numbering::{Entry, Numbering};
use super::known::{Known, Ranges, low_bits};
use super::replace::Replacements;
use crate::Facts;
use crate::graph::count_uses;

/// The most expressions that rules may examine on behalf of one instruction. This bounds both
/// the time and the depth of recursion.
const FUEL: u32 = 48;

/// The level of the code, which decides what rules may produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Divisions stay as they are, for shape analysis to see.
    Item,
    Packets,
}

/// Simplifies every reachable instruction. Tells whether it removed an edge, and gives what is
/// known of each value for as long as no instruction moves.
pub fn fold(
    func: &mut Function,
    cfg: &Cfg,
    dominators: &Dominators,
    facts: &Facts,
    stage: Stage,
) -> (bool, Ranges) {
    let mut folder = Folder {
        uses: count_uses(func, cfg),
        known: Ranges::new(func),
        numbered: Numbering::new(func),
        replaced: Replacements::default(),
        paths: Paths::default(),
        block: Function::ENTRY,
        pos: Pos::NONE,
        fuel: 0,
        func,
        cfg,
        dominators,
        facts,
        stage,
    };
    let mut insts = Vec::new();
    for &block in dominators.preorder() {
        if folder.enter(block) {
            insts.append(&mut folder.func[block].insts);
            insts.drain(..).for_each(|inst| folder.visit(inst));
            folder.leave();
        }
    }
    folder.forget_outside(Function::ENTRY);
    (folder.paths.removed_edge, folder.known)
}

/// A pure operation on at most three operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Expr {
    op: Op,
    ty: Type,
    args: [Value; 3],
}

impl Expr {
    fn new(op: Op, ty: Type, operands: &[Value]) -> Self {
        let arg = |index| operands.get(index).copied().unwrap_or(Value::reserved_value());
        Self { op, ty, args: [arg(0), arg(1), arg(2)] }
    }

    fn operands(&self) -> &[Value] {
        &self.args[..self.args.iter().filter(|arg| !arg.is_reserved_value()).count()]
    }

    fn is_commutative(&self) -> bool {
        use Compare::{Eq, FEq, FNe, FUnordered, Ne};
        match self.op {
            Op::Binary(op) => op.is_commutative(),
            Op::Compare(Eq | Ne | FEq | FNe | FUnordered) | Op::Fma => true,
            _ => false,
        }
    }

    /// The same for both orders of commutative operands.
    fn ordered(mut self) -> Self {
        if self.is_commutative() && self.args[0] > self.args[1] {
            self.args.swap(0, 1);
        }
        self
    }

    /// Whether each lane of the result comes from the same lane of the operands.
    fn is_lanewise(&self) -> bool {
        self.op.is_lanewise() || matches!(self.op, Op::PtrAdd | Op::PtrNear)
    }
}

struct Folder<'a> {
    func: &'a mut Function,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    facts: &'a Facts<'a>,
    stage: Stage,
    /// How often each value is used. Only an estimate, which rules consult for profit alone.
    uses: SecondaryMap<Value, u32>,
    /// What holds for each visited value in the current block.
    known: Ranges,
    numbered: Numbering,
    replaced: Replacements,
    paths: Paths,
    block: Block,
    pos: Pos,
    fuel: u32,
}

impl Folder<'_> {
    fn visit(&mut self, value: Value) {
        for index in 0..self.func[value].args.len() {
            self.func[value].args[index] = self.current(self.func[value].args[index]);
        }
        let Inst { op, ty, flags, pos, ref args } = self.func[value];
        (self.pos, self.fuel) = (pos, FUEL);
        let result = if op.is_pure() {
            self.simplify(Expr::new(op, ty, args), flags, Some(value))
        } else {
            self.visit_impure(value)
        };
        if result != value {
            self.replaced.insert(value, result);
            self.uses[result] += self.uses[value];
        }
    }

    /// What stands for an operand at this point.
    fn current(&mut self, value: Value) -> Value {
        let value = self.replaced.resolve(value);
        let holds = |guard: Value| self.known(self.func[guard].args[0]).max < 0;
        match self.as_guarded(value) {
            Some((lanes, guard)) if holds(guard) => lanes,
            _ => self.pinned(value),
        }
    }

    /// The constant that `value` is known to be here, or else `value`.
    fn pinned(&mut self, value: Value) -> Value {
        match self.known.visited(value).and_then(Known::single) {
            Some(bits) => self.func.constant(self.ty(value), bits),
            None => value,
        }
    }

    /// The simplest value for an expression. `original` is the instruction that it came from.
    fn simplify(&mut self, mut expr: Expr, flags: Flags, original: Option<Value>) -> Value {
        if expr.is_commutative() && self.is_constant(expr.args[0]) {
            expr.args.swap(0, 1);
        }
        if let Some(constant) = self.evaluate(&mut expr) {
            return constant;
        }
        let (known, proved) = self.analyze(&expr);
        if let Some(bits) = known.single() {
            return self.func.constant(expr.ty, bits);
        }
        if self.fuel > 0 {
            self.fuel -= 1;
            if let Some(value) = self.rewrite(expr, flags | proved) {
                return value;
            }
        }
        self.number(expr, flags | proved, known, original)
    }

    fn rewrite(&mut self, expr: Expr, flags: Flags) -> Option<Value> {
        let Expr { op, ty, args: [x, y, z] } = expr;
        if expr.is_lanewise()
            && let Some(value) = self.on_splats(expr, flags).or_else(|| self.on_choice(expr))
        {
            return Some(value);
        }
        match op {
            Op::Unary(op) => self.rewrite_unary(op, x),
            Op::Binary(op) if ty.is_float() => self.rewrite_float(op, x, y),
            Op::Binary(op) => self.rewrite_integer(op, x, y, flags),
            Op::Compare(op) if self.ty(x).is_float() => self.rewrite_float_compare(op, x, y),
            Op::Compare(op) => self.rewrite_compare(op, x, y),
            Op::Cast(op) => self.rewrite_cast(op, ty, x),
            Op::Fma => self.rewrite_fma(x, y, z),
            Op::Select => self.rewrite_select(x, y, z),
            Op::PtrAdd | Op::PtrNear => self.rewrite_address(op, x, y),
            Op::Arg(offset) => self.known_argument(ty, offset),
            _ => self.rewrite_lanes(expr),
        }
    }

    /// Computes a lane-wise operation on constants. Arithmetic takes an undefined operand as zero.
    fn evaluate(&mut self, expr: &mut Expr) -> Option<Value> {
        if !expr.is_lanewise() {
            return None;
        }
        let mut all_constant = true;
        let mut lanes = 1;
        for index in 0..expr.operands().len() {
            let Inst { op, ty, .. } = self.func[expr.args[index]];
            match (op, expr.op) {
                (Op::Const(_), _) => {}
                (Op::Lanes(_), _) => lanes = ty.lanes.into(),
                (Op::Undef, Op::Select) => return None,
                (Op::Undef, Op::Cast(Cast::Bitcast | Cast::Trunc)) => {
                    return Some(self.func.undef(expr.ty));
                }
                (Op::Undef, _) => expr.args[index] = self.func.constant(ty, 0),
                _ => all_constant = false,
            }
        }
        if !all_constant {
            return None;
        }
        let lane = |lane| {
            let args = expr.operands().iter().map(|&arg| self.func.constant_lane(arg, lane));
            let args: SmallVec<[u64; 3]> = args.collect::<Option<_>>()?;
            eval(expr.op, expr.ty.lane(), self.ty(expr.args[0]).lane(), &args)
        };
        let results: SmallVec<[u64; 16]> = (0..lanes).map(lane).collect::<Option<_>>()?;
        Some(self.func.constant_lanes(expr.ty, &results))
    }

    /// What is known of an expression, and the no-wrap flags that this proves.
    fn analyze(&self, expr: &Expr) -> (Known, Flags) {
        let Expr { op, ty, args: [x, y, z] } = *expr;
        let known = match op {
            Op::Binary(op) if ty.is_int() => {
                return Known::binary(op, ty, self.known(x), self.known(y));
            }
            Op::Compare(op) => match self.outcome(op, x, y) {
                Some(holds) => Known::exactly(ty, holds.into()),
                None => Known::any(ty),
            },
            Op::Unary(op) => Known::unary(op, ty, self.known(x)),
            Op::Cast(op) => Known::cast(op, ty, self.ty(x), self.known(x)),
            Op::Select => self.known(y).or(self.known(z)),
            Op::Shuffle(_) => self.known(x).or(self.known(y)),
            Op::Splat | Op::Extract(_) | Op::Permute | Op::AnyLane => self.known(x),
            Op::MaskBits => Known::between(ty, 0, low_bits(self.ty(x).lanes.into())),
            Op::Query(query) => match self.facts.query_ranges.get(&query) {
                Some(range) => Known::between(ty, *range.start(), *range.end()),
                None => Known::any(ty),
            },
            _ => Known::any(ty),
        };
        (known, Flags::empty())
    }

    /// Finds an equal expression that dominates this point, or else adds this one to the block.
    fn number(&mut self, expr: Expr, flags: Flags, known: Known, original: Option<Value>) -> Value {
        let entry = self.numbered.entry(self.func, expr);
        if !entry.is_vacant() && self.dominators.dominates(entry.home, self.block) {
            let value = entry.value;
            self.func[value].flags &= flags;
            return self.pinned(value);
        }
        let value = match original {
            Some(value) => {
                let inst = &mut self.func[value];
                inst.args.copy_from_slice(expr.operands());
                inst.flags = flags;
                value
            }
            None => {
                let inst = Inst::new(expr.op, expr.ty, expr.operands());
                self.func.insts.push(Inst { flags, pos: self.pos, ..inst })
            }
        };
        *entry = Entry { value, home: self.block };
        self.keep(value, known)
    }

    fn keep(&mut self, value: Value, known: Known) -> Value {
        self.known.set(value, known);
        self.func[self.block].insts.push(value);
        value
    }

    // Building.

    fn make(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.simplify(Expr::new(op, ty, args), Flags::empty(), None)
    }

    fn flagged(&mut self, op: Binary, x: Value, y: Value, flags: Flags) -> Value {
        self.simplify(Expr::new(Op::Binary(op), self.ty(x), &[x, y]), flags, None)
    }

    fn binary(&mut self, op: Binary, x: Value, y: Value) -> Value {
        self.flagged(op, x, y, Flags::empty())
    }

    fn binary_imm(&mut self, op: Binary, x: Value, y: u64) -> Value {
        let y = self.like(x, y);
        self.binary(op, x, y)
    }

    fn not(&mut self, x: Value) -> Value {
        self.binary_imm(Binary::Xor, x, u64::MAX)
    }

    fn negate(&mut self, x: Value) -> Value {
        let zero = self.like(x, 0);
        self.binary(Binary::Sub, zero, x)
    }

    fn compare(&mut self, op: Compare, x: Value, y: Value) -> Value {
        self.make(Op::Compare(op), self.ty(x).mask(), &[x, y])
    }

    /// Casts each lane of `x` to the lane type of `to`, unless it has that type.
    fn cast(&mut self, op: Cast, to: Type, x: Value) -> Value {
        let to = self.ty(x).with_scalar(to.scalar);
        if to == self.ty(x) { x } else { self.make(Op::Cast(op), to, &[x]) }
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.make(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    /// A constant with the type of `value`.
    fn like(&mut self, value: Value, bits: u64) -> Value {
        self.func.constant(self.ty(value), bits)
    }

    // Matching.

    fn ty(&self, value: Value) -> Type {
        self.func.ty(value)
    }

    fn known(&self, value: Value) -> Known {
        self.known.get(self.func, value)
    }

    fn is_constant(&self, value: Value) -> bool {
        self.func[value].op.is_constant()
    }

    /// Whether every lane of `value` holds the low bits of `bits`.
    fn is(&self, value: Value, bits: u64) -> bool {
        self.func.as_const(value).is_some_and(|own| own == bits & self.ty(value).ones())
    }

    /// Whether rewriting the only user of `value` would free it.
    fn is_used_once(&self, value: Value) -> bool {
        self.uses[value] <= 1
    }

    /// The operands of `value`, if it is an `op`.
    fn args_of<const N: usize>(&self, op: Op, value: Value) -> Option<[Value; N]> {
        let inst = &self.func[value];
        (inst.op == op).then(|| std::array::from_fn(|index| inst.args[index]))
    }

    fn as_binary(&self, op: Binary, value: Value) -> Option<(Value, Value)> {
        let inst = &self.func[value];
        matches!(inst.op, Op::Binary(own) if own == op).then(|| (inst.args[0], inst.args[1]))
    }

    /// `value` as an `op` whose second operand is the same constant in every lane.
    fn as_binary_imm(&self, op: Binary, value: Value) -> Option<(Value, u64)> {
        let (x, y) = self.as_binary(op, value)?;
        Some((x, self.func.as_const(y)?))
    }

    fn as_cast(&self, op: Cast, value: Value) -> Option<Value> {
        let inst = &self.func[value];
        matches!(inst.op, Op::Cast(own) if own == op).then(|| inst.args[0])
    }

    fn as_compare(&self, value: Value) -> Option<(Compare, Value, Value)> {
        match self.func[value] {
            Inst { op: Op::Compare(op), ref args, .. } => Some((op, args[0], args[1])),
            _ => None,
        }
    }

    fn as_not(&self, value: Value) -> Option<Value> {
        let (x, y) = self.as_binary(Binary::Xor, value)?;
        self.is(y, u64::MAX).then_some(x)
    }

    fn as_negation(&self, value: Value) -> Option<Value> {
        let (x, y) = self.as_binary(Binary::Sub, value)?;
        self.is(x, 0).then_some(y)
    }
}

/// Of a pair that holds `one`, the other.
fn other_of((x, y): (Value, Value), one: Value) -> Option<Value> {
    if x == one { Some(y) } else { (y == one).then_some(x) }
}

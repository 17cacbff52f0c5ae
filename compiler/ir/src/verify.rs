//! Checks the rules that every pass may rely on: types, edge arguments and dominance.
//!
//! Garbage, which is unreachable blocks and instructions in no block, is not checked.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::cfg::Cfg;
use crate::dominators::Dominators;
use crate::{
    AtomicOp, Binary, Block, Cast, Compare, Edge, Function, Inst, Linkage, Module, Op, PartOp,
    Scalar, Terminator, Type, Unary, Value,
};

/// The first broken rule, and where.
#[derive(thiserror::Error)]
#[error("invalid IR in `{function}`, at {place}: {problem}")]
pub struct VerifyError {
    function: String,
    place: String,
    problem: String,
}

/// As `Display`, so that `unwrap` gives a readable message.
impl std::fmt::Debug for VerifyError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self}")
    }
}

/// Checks a function by itself.
pub fn verify(func: &Function) -> Result<(), VerifyError> {
    verify_in(func, None)
}

/// Checks every defined function, and what it says of other functions and of variables.
pub fn verify_module(module: &Module) -> Result<(), VerifyError> {
    let mut defined = module.functions.values().filter(|func| func.linkage != Linkage::Import);
    defined.try_for_each(|func| verify_in(func, Some(module)))
}

type Checked = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($problem:tt)+) => {
        if !$holds {
            return Err(format!($($problem)+));
        }
    };
}

/// A block, and a rank within it. Parameters have rank 0.
type Place = (Block, usize);

fn verify_in(func: &Function, module: Option<&Module>) -> Result<(), VerifyError> {
    let error = |place, problem| VerifyError { function: func.name.clone(), place, problem };
    for (block, data) in &func.blocks {
        if let Some(missing) = data.term.successors().find(|&next| !func.blocks.is_valid(next)) {
            return Err(error(format!("the end of {block}"), format!("there is no {missing}")));
        }
    }
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(&cfg);
    let mut verifier = Verifier { func, module, dominators, definitions: SecondaryMap::new() };
    for &block in cfg.order() {
        verifier.define(block).map_err(|problem| error(block.to_string(), problem))?;
    }
    for &block in cfg.order() {
        for (index, &value) in func[block].insts.iter().enumerate() {
            (verifier.inst(&func[value], (block, index + 1))).map_err(|problem| {
                error(format!("`{}` in {block}", func.display(value)), problem)
            })?;
        }
        (verifier.terminator(block))
            .map_err(|problem| error(format!("the end of {block}"), problem))?;
    }
    Ok(())
}

struct Verifier<'f> {
    func: &'f Function,
    module: Option<&'f Module>,
    dominators: Dominators,
    definitions: SecondaryMap<Value, Option<Place>>,
}

impl Verifier<'_> {
    fn define(&mut self, block: Block) -> Checked {
        let data = &self.func[block];
        let params = data.params.iter().map(|&param| (param, 0));
        for (value, rank) in params.chain(data.insts.iter().copied().zip(1..)) {
            require!(self.func.insts.is_valid(value), "there is no {value}");
            let op = self.func[value].op;
            require!(!op.is_constant(), "the constant {value} stands in a block");
            require!((op == Op::Param) == (rank == 0), "{value} is in the wrong list for {op:?}");
            let earlier = self.definitions[value].replace((block, rank));
            require!(earlier.is_none(), "{value} is defined twice");
        }
        Ok(())
    }

    /// The type of a value that is used at `place`.
    fn operand(&self, value: Value, (block, rank): Place) -> Result<Type, String> {
        require!(self.func.insts.is_valid(value), "there is no {value}");
        let Inst { op, ty, .. } = self.func[value];
        require!(!ty.is_void(), "{value} has no result");
        match (op, self.definitions[value]) {
            (Op::Const(bits), _) => require!(bits <= ty.ones(), "{bits:#x} does not fit {ty}"),
            (Op::Lanes(list), _) => {
                let lanes = self.func[list].len();
                require!(lanes == ty.lanes.into(), "a constant {ty} has {lanes} lanes");
            }
            (Op::Undef, _) => {}
            (_, None) => return Err(format!("{value} is in no reachable block")),
            (_, Some((home, home_rank))) if home == block => {
                require!(home_rank < rank, "{value} is used before it is defined");
            }
            (_, Some((home, _))) => require!(
                self.dominators.dominates(home, block),
                "{value} is defined in {home}, which does not dominate {block}"
            ),
        }
        Ok(ty)
    }

    fn operands(&self, values: &[Value], place: Place) -> Result<SmallVec<[Type; 4]>, String> {
        values.iter().map(|&value| self.operand(value, place)).collect()
    }

    fn inst(&self, inst: &Inst, place: Place) -> Checked {
        let types = self.operands(&inst.args, place)?;
        let fits = types_fit(self.func, inst.op, inst.ty, &types);
        require!(fits, "it cannot take ({}) and give {}", list(&types), inst.ty);
        match (inst.op, self.module) {
            (Op::SlotAddr(slot), _) => require!(self.func.slots.is_valid(slot), "no such slot"),
            (Op::GlobalAddr(global), Some(module)) => {
                require!(module.globals.is_valid(global), "no such variable");
            }
            (Op::Call(callee), Some(module)) => {
                let callee = module.functions.get(callee).ok_or("no such function")?;
                require!(inst.ty == callee.result, "`{}` gives {}", callee.name, callee.result);
                return arguments_fit(&types, callee, Function::ENTRY, &callee.name);
            }
            _ => {}
        }
        Ok(())
    }

    fn terminator(&self, block: Block) -> Checked {
        let (term, place) = (&self.func[block].term, (block, usize::MAX));
        let operand = term.operand().map_or(Ok(Type::VOID), |value| self.operand(value, place))?;
        let wanted = match term {
            Terminator::Jump(_) => Type::VOID,
            Terminator::Branch(..) => Type::BOOL,
            Terminator::Return(_) => self.func.result,
        };
        require!(operand == wanted, "the operand is {operand}, not {wanted}");
        for Edge { block, args } in term.edges() {
            require!(*block != Function::ENTRY, "an edge leads to the entry");
            arguments_fit(&self.operands(args, place)?, self.func, *block, block)?;
        }
        Ok(())
    }
}

fn arguments_fit(
    given: &[Type],
    func: &Function,
    block: Block,
    name: impl std::fmt::Display,
) -> Checked {
    let wanted: SmallVec<[Type; 4]> = func[block].params.iter().map(|&v| func.ty(v)).collect();
    require!(given == &wanted[..], "{name} takes ({}), not ({})", list(&wanted), list(given));
    Ok(())
}

pub(crate) fn list(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

/// Whether this is `i32` or `i64`, in any number of lanes.
fn is_word(ty: Type) -> bool {
    matches!(ty.scalar, Scalar::I32 | Scalar::I64)
}

/// Whether `op` can give `ty` from operands of these types.
fn types_fit(func: &Function, op: Op, ty: Type, operands: &[Type]) -> bool {
    let all = |wanted| operands.iter().all(|&operand| operand == wanted);
    let access = |data: Type, mask| data.is_number() && mask == data.mask();
    let offsets = |data: Type, offsets: Type| is_word(offsets) && offsets.lanes == data.lanes;
    match (op, operands) {
        (Op::Unary(op), [_]) => all(ty) && unary_takes(op, ty),
        (Op::Parts(op, part), [_, _]) => {
            let takes_bytes = !matches!(op, PartOp::Mul | PartOp::MulHiU);
            let is_part = part == Scalar::I16 || (part == Scalar::I8 && takes_bytes);
            all(ty) && ty.is_packet() && ty.lane() == Type::I32 && is_part
        }
        (Op::Binary(op), [_, _]) => all(ty) && binary_takes(op, ty),
        (Op::Compare(op), &[x, _]) => all(x) && ty == x.mask() && compare_takes(op, x),
        (Op::Cast(op), &[x]) => x.lanes == ty.lanes && cast_takes(op, x, ty),
        (Op::Fma, [_, _, _]) => all(ty) && ty.is_float(),
        (Op::Select, _) => operands == [ty.mask(), ty, ty],
        (Op::PtrAdd, [_, _]) => all(ty) && ty.lane() == Type::PTR,
        (Op::PtrNear, _) => operands == [ty, ty.with_scalar(Scalar::I32)] && ty.lane() == Type::PTR,
        (Op::SlotAddr(_) | Op::GlobalAddr(_) | Op::ArgBlock | Op::Query(_), []) => ty == Type::I64,
        (Op::Arg(_), []) => ty.is_number() && !ty.is_packet(),
        (Op::Load(_), &[Type::PTR, mask]) => access(ty, mask),
        (Op::Store(_), &[Type::PTR, data, mask]) => ty.is_void() && access(data, mask),
        (Op::Gather(_), &[Type::PTR, at, mask]) => offsets(ty, at) && access(ty, mask),
        (Op::Scatter(_), &[Type::PTR, at, data, mask]) => {
            ty.is_void() && offsets(data, at) && access(data, mask)
        }
        (Op::LoadPieces(_), addresses) => {
            all(Type::PTR)
                && ty.bits() >= 32
                && addresses.len().is_power_of_two()
                && (2..=ty.total_bytes() as usize / 8).contains(&addresses.len())
        }
        (Op::Prefetch { .. }, &[Type::PTR]) => ty.is_void(),
        (Op::Atomic(op, _), [Type::PTR, rest @ ..]) => atomic_takes(op, ty, rest),
        (Op::Fence | Op::Barrier, []) => ty.is_void(),
        (Op::SubGroup(op), _) => {
            op.takes(ty, operands) && op.combiner().is_none_or(|op| binary_takes(op, ty))
        }
        (Op::Call(_), _) => true,
        (Op::Clock, []) => ty == Type::I64,
        (Op::Printf, [_, _]) => all(Type::PTR) && ty == Type::I32,
        (Op::CallHost, [_, _, _, _]) => all(Type::I64) && ty == Type::I64,
        (Op::Check(_), [Type::BOOL, details @ ..]) => {
            ty.is_void() && details.iter().all(|detail| detail.is_int() && !detail.is_packet())
        }
        (Op::Splat, &[x]) => x == ty.lane(),
        (Op::Extract(lane), &[x]) => ty == x.lane() && lane < x.lanes,
        (Op::Shuffle(list), &[x, _]) => {
            let picks = |&lane: &u64| lane == Op::ANY_LANE || lane < 2 * u64::from(x.lanes);
            let lanes = &func[list];
            all(x)
                && x.scalar == ty.scalar
                && lanes.len() == ty.lanes.into()
                && lanes.iter().all(picks)
        }
        (Op::Permute, &[x, at]) => x.scalar == ty.scalar && at == ty.with_scalar(Scalar::I32),
        (Op::MaskBits, &[x]) => x.is_bool() && x.lanes <= 32 && ty == Type::I32,
        (Op::AnyLane, &[x]) => x.is_bool() && ty == Type::BOOL,
        _ => false,
    }
}

fn unary_takes(op: Unary, ty: Type) -> bool {
    use Unary::*;
    match op {
        Abs | Clz | Ctz | Popcount => ty.is_int(),
        FNeg | FAbs | FSqrt | FFloor | FCeil | FTrunc | FRint => ty.is_float(),
    }
}

fn binary_takes(op: Binary, ty: Type) -> bool {
    use Binary::*;
    match op {
        And | Or | Xor => ty.is_int() || ty.is_bool(),
        FAdd | FSub | FMul | FDiv | FMin | FMax => ty.is_float(),
        DotUU | DotSS | DotUS => ty.lane() == Type::I32,
        _ => ty.is_int(),
    }
}

fn compare_takes(op: Compare, ty: Type) -> bool {
    use Compare::*;
    match op {
        Eq | Ne | LtS | LeS | LtU | LeU => ty.is_int(),
        FEq | FNe | FLt | FLe | FUnordered => ty.is_float(),
    }
}

fn cast_takes(op: Cast, from: Type, to: Type) -> bool {
    match op {
        Cast::Sext | Cast::Zext => !from.is_float() && to.is_int() && from.bits() < to.bits(),
        Cast::Trunc => from.is_int() && to.is_int() && from.bits() > to.bits(),
        Cast::Bitcast => from.is_float() != to.is_float() && from.bits() == to.bits(),
        Cast::SToF | Cast::UToF => is_word(from) && to.is_float(),
        Cast::FToS | Cast::FToU => from.is_float() && is_word(to),
        Cast::FConvert => from.is_float() && to.is_float() && from != to,
        Cast::FromHalf => (from.scalar, to.scalar) == (Scalar::I16, Scalar::F32),
        Cast::ToHalf => (from.scalar, to.scalar) == (Scalar::F32, Scalar::I16),
    }
}

/// `operands` are those after the address.
fn atomic_takes(op: AtomicOp, ty: Type, operands: &[Type]) -> bool {
    let either = is_word(ty) || ty.is_float();
    let (count, allowed) = match op {
        AtomicOp::Load => (0, either),
        AtomicOp::Exchange => (1, either),
        AtomicOp::CompareExchange => (2, is_word(ty)),
        AtomicOp::FAdd => (1, ty.is_float()),
        _ => (1, is_word(ty)),
    };
    allowed && !ty.is_packet() && operands == &[ty; 2][..count]
}

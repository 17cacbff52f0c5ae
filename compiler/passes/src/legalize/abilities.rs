//! What each target's instruction selector accepts. The rest is expanded.

use gantry_ir::{AtomicOp, Binary, Cast, Compare, Function, Op, Target, Type, Unary, Value};

/// Whether `target` selects this operation, given that its lanes have 32 or 64 bits.
pub fn is_native(target: Target, func: &Function, op: Op, ty: Type, args: &[Value]) -> bool {
    let operand = args.first().map_or(ty, |&arg| func.ty(arg));
    match op {
        Op::Unary(op) => has_unary(target, op, ty),
        Op::Binary(op) => has_binary(target, func, op, ty, args[1]),
        Op::Compare(op) => has_compare(target, op, operand),
        Op::Cast(op) => has_cast(target, op, operand, ty),
        Op::PtrAdd | Op::PtrNear => !ty.is_packet(),
        Op::Select | Op::Extract(_) | Op::Shuffle(_) => !ty.is_bool(),
        Op::Permute => ty.bits() == 32,
        Op::MaskBits | Op::AnyLane => operand.is_packet(),
        Op::Load(_) => has_contiguous(target, func, ty, args[1]),
        Op::Store(_) => has_contiguous(target, func, func.ty(args[1]), args[2]),
        Op::Gather(_) => has_gather(target),
        Op::Scatter(_) => target == Target::Avx512,
        Op::Atomic(op, _) => ty.is_int() && has_atomic(target, op),
        _ => true,
    }
}

/// Even where gather instructions are microcoded (Zen), loading lane by lane is no quicker.
pub fn has_gather(target: Target) -> bool {
    target != Target::Cranelift
}

pub fn has_half_conversions(target: Target) -> bool {
    target != Target::Cranelift
}

/// Whether one instruction loads or stores a `ty` under `mask`.
pub fn has_contiguous(target: Target, func: &Function, ty: Type, mask: Value) -> bool {
    let masks = match target {
        Target::Cranelift => false,
        Target::Avx2 => ty.bits() >= 32,
        Target::Avx512 => true,
    };
    masks || !ty.is_packet() || func.as_const(mask) == Some(1)
}

fn has_unary(target: Target, op: Unary, ty: Type) -> bool {
    match op {
        Unary::Abs => has_min_max(target, ty),
        Unary::Clz => !ty.is_packet() || target == Target::Avx512,
        Unary::Ctz => !ty.is_packet(),
        Unary::Popcount => !ty.is_packet() || target.has_packet_popcount(),
        _ => true,
    }
}

fn has_min_max(target: Target, ty: Type) -> bool {
    ty.is_packet() && (ty.bits() == 32 || target == Target::Avx512)
}

fn has_binary(target: Target, func: &Function, op: Binary, ty: Type, y: Value) -> bool {
    use Binary::*;
    match op {
        DivS | DivU | RemS | RemU => false,
        DotUU | DotSS => false,
        DotUS => ty.is_packet() && target.has_dot_product(),
        MinS | MinU | MaxS | MaxU => has_min_max(target, ty),
        _ if !ty.is_packet() => true,
        MulHiS | MulHiU => ty.bits() == 32,
        Rotl => match target {
            Target::Avx512 => true,
            // A byte shuffle does it.
            _ => func.as_const(y).is_some_and(|count| count % 8 == 0),
        },
        ShrS if target == Target::Avx2 && ty.bits() == 64 => false,
        Shl | ShrS | ShrU => {
            let uniform = matches!(func[y].op, Op::Const(_) | Op::Splat);
            is_below(func, y, ty.bits().into()) && (uniform || target != Target::Cranelift)
        }
        _ => true,
    }
}

/// Whether it is plain to see that every lane of `value` is below `limit`.
pub fn is_below(func: &Function, value: Value, limit: u64) -> bool {
    let constant_below = |value: Value| match func[value].op {
        Op::Const(bits) => bits < limit,
        Op::Lanes(list) => func[list].iter().all(|&bits| bits < limit),
        _ => false,
    };
    let value = if func[value].op == Op::Splat { func[value].args[0] } else { value };
    match func[value].op {
        Op::Binary(Binary::And | Binary::MinU) => constant_below(func[value].args[1]),
        _ => constant_below(value),
    }
}

fn has_compare(target: Target, op: Compare, operand: Type) -> bool {
    let only_equal_and_less = target == Target::Avx2 && operand.is_packet() && operand.is_int();
    !operand.is_bool() && (!only_equal_and_less || matches!(op, Compare::Eq | Compare::LtS))
}

fn has_cast(target: Target, op: Cast, from: Type, to: Type) -> bool {
    let all = target == Target::Avx512;
    match op {
        Cast::Zext => !(from.is_bool() && from.is_packet()),
        Cast::SToF => all || !to.is_packet() || from.bits() == 32,
        Cast::FToS => all || !to.is_packet() || to.bits() == 32,
        Cast::UToF | Cast::FToU => all,
        _ => true,
    }
}

fn has_atomic(target: Target, op: AtomicOp) -> bool {
    use AtomicOp::*;
    target == Target::Cranelift || matches!(op, Load | Exchange | CompareExchange | Add)
}

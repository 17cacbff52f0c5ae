//! Every lane-wise operation, on every type and target, with operands from every source.

use gantry_backend::Effort;
use gantry_ir::{Binary, Cast, Compare, Op, Type, Unary};

use super::program::{FLOATS, INTS, Program, STORABLE, Source, widths};

pub const INT_UNARIES: [Unary; 4] = [Unary::Abs, Unary::Clz, Unary::Ctz, Unary::Popcount];
pub const FLOAT_UNARIES: [Unary; 7] = {
    use Unary::*;
    [FNeg, FAbs, FSqrt, FFloor, FCeil, FTrunc, FRint]
};
pub const INT_BINARIES: [Binary; 20] = {
    use Binary::*;
    [
        Add, Sub, Mul, MulHiS, MulHiU, DivS, DivU, RemS, RemU, And, Or, Xor, Shl, ShrS, ShrU, Rotl,
        MinS, MinU, MaxS, MaxU,
    ]
};
pub const FLOAT_BINARIES: [Binary; 6] = {
    use Binary::*;
    [FAdd, FSub, FMul, FDiv, FMin, FMax]
};
pub const INT_COMPARES: [Compare; 6] = {
    use Compare::*;
    [Eq, Ne, LtS, LeS, LtU, LeU]
};
pub const FLOAT_COMPARES: [Compare; 5] = {
    use Compare::*;
    [FEq, FNe, FLt, FLe, FUnordered]
};

/// Every cast but those of halves, with its operand and result types.
pub fn casts() -> Vec<(Cast, Type, Type)> {
    let mut casts =
        vec![(Cast::FConvert, Type::F32, Type::F64), (Cast::FConvert, Type::F64, Type::F32)];
    for wide in INTS {
        for narrow in [Type::BOOL].into_iter().chain(INTS).filter(|ty| ty.bits() < wide.bits()) {
            casts.extend([(Cast::Sext, narrow, wide), (Cast::Zext, narrow, wide)]);
            casts.extend(narrow.is_int().then_some((Cast::Trunc, wide, narrow)));
        }
    }
    for float in FLOATS {
        casts.extend([
            (Cast::Bitcast, float, float.as_int()),
            (Cast::Bitcast, float.as_int(), float),
        ]);
        for int in [Type::I32, Type::I64] {
            casts.extend([(Cast::SToF, int, float), (Cast::UToF, int, float)]);
            casts.extend([(Cast::FToS, float, int), (Cast::FToU, float, int)]);
        }
    }
    casts
}

/// Checks `op` with each operand in turn from each source.
fn check(op: Op, result: Type, operands: &[Type]) {
    for (target, lanes) in widths() {
        let runs = 320 / operands.len() / usize::from(lanes);
        let mut program = Program::new(target, runs, lanes.into());
        for varied in 0..operands.len() {
            for source in Source::ALL.into_iter().chain([Source::Constant; 3]) {
                let others = program.rng.choice([Source::Memory, Source::Register]).unwrap();
                let args: Vec<_> = (0..operands.len())
                    .map(|i| {
                        let source = if i == varied { source } else { others };
                        program.operand(source, operands[i].with_lanes(lanes))
                    })
                    .collect();
                let value = program.op(op, result.with_lanes(lanes), &args);
                program.output(value, format!("{op:?} {operands:?}, {source:?} at {varied}"));
            }
        }
        program.check(Effort::Full);
    }
}

#[test]
fn GivenEdgeValuesWhenRunningUnaryOperationsThenEveryTargetGivesTheDefinedBits() {
    for (ops, types) in [(&INT_UNARIES[..], &INTS[..]), (&FLOAT_UNARIES, &FLOATS)] {
        for &op in ops {
            types.iter().for_each(|&ty| check(Op::Unary(op), ty, &[ty]));
        }
    }
}

#[test]
fn GivenEdgeValuesWhenRunningBinaryOperationsThenEveryTargetGivesTheDefinedBits() {
    let logic = [Binary::And, Binary::Or, Binary::Xor];
    let groups =
        [(&INT_BINARIES[..], &INTS[..]), (&FLOAT_BINARIES, &FLOATS), (&logic, &[Type::BOOL])];
    for (ops, types) in groups {
        for &op in ops {
            types.iter().for_each(|&ty| check(Op::Binary(op), ty, &[ty, ty]));
        }
    }
}

#[test]
fn GivenEdgeValuesWhenComparingThenEveryTargetGivesTheDefinedCondition() {
    for (ops, types) in [(&INT_COMPARES[..], &INTS[..]), (&FLOAT_COMPARES, &FLOATS)] {
        for &op in ops {
            types.iter().for_each(|&ty| check(Op::Compare(op), Type::BOOL, &[ty, ty]));
        }
    }
}

#[test]
fn GivenEdgeValuesWhenCastingThenEveryTargetGivesTheDefinedBits() {
    let halves = [(Cast::FromHalf, Type::I16, Type::F32), (Cast::ToHalf, Type::F32, Type::I16)];
    for (op, from, to) in casts().into_iter().chain(halves) {
        check(Op::Cast(op), to, &[from]);
    }
}

#[test]
fn GivenEdgeValuesWhenFusingOrSelectingThenEveryTargetGivesTheDefinedBits() {
    for ty in FLOATS {
        check(Op::Fma, ty, &[ty; 3]);
    }
    for ty in STORABLE.into_iter().chain([Type::BOOL]) {
        check(Op::Select, ty, &[Type::BOOL, ty, ty]);
    }
}

#[test]
fn GivenEdgeOffsetsWhenAddingToAddressesThenEveryTargetGivesTheSum() {
    check(Op::PtrAdd, Type::PTR, &[Type::PTR, Type::I64]);
}

#[test]
fn GivenSmallLongsInEveryLaneWhenDividingThenTheQuickPathGivesTheDefinedBits() {
    for (target, lanes) in widths() {
        let (mut program, ty) = (Program::new(target, 50, 1), Type::I64.with_lanes(lanes));
        for op in [Binary::DivS, Binary::DivU, Binary::RemS, Binary::RemU] {
            let args = [0x7fff_ffff, 0xfff].map(|most| {
                let args = [program.operand(Source::Memory, ty), program.func.constant(ty, most)];
                program.op(Op::Binary(Binary::And), ty, &args)
            });
            let value = program.op(Op::Binary(op), ty, &args);
            program.output(value, "small operands");
        }
        program.check(Effort::Full);
    }
}

use super::lanewise::*;

/// Checks an expression whose operands and result have one type, for each integer type.
#[track_caller]
fn check<const N: usize>(expression: &str, expected: impl Fn(Type, [i128; N]) -> i128) {
    for ty in INTEGERS {
        Lanewise { expression, input: ty, output: ty }
            .check(&combinations(&ty.samples()), |operands| expected(ty, operands));
    }
}

#[test]
fn GivenMostNegativeValuesWhenTakingAbsoluteValuesThenUnsignedResultsAreExact() {
    for ty in INTEGERS {
        let apply = |expression| Lanewise { expression, input: ty, output: ty.unsigned() };
        apply("abs(x)").check(&combinations(&ty.samples()), |[x]| x.abs());
        apply("abs_diff(x, y)").check(&combinations(&ty.samples()), |[x, y]| (x - y).abs());
    }
}

#[test]
fn GivenSumsPastTheRangeWhenAddingWithSaturationThenTheyStopAtItsEnds() {
    check("add_sat(x, y)", |ty, [x, y]| ty.saturate(x + y));
}

#[test]
fn GivenDifferencesPastTheRangeWhenSubtractingWithSaturationThenTheyStopAtItsEnds() {
    check("sub_sat(x, y)", |ty, [x, y]| ty.saturate(x - y));
}

#[test]
fn GivenProductsPastTheRangeWhenMultiplyingAndAddingThenOnlyTheSumSaturates() {
    check("mad_sat(x, y, z)", |ty, [x, y, z]| ty.saturate(x.saturating_mul(y).saturating_add(z)));
}

#[test]
fn GivenSumsThatOverflowWhenHalvingThenNoBitIsLost() {
    check("hadd(x, y)", |_, [x, y]| (x + y) >> 1);
    check("rhadd(x, y)", |_, [x, y]| (x + y + 1) >> 1);
}

#[test]
fn GivenWideProductsWhenTakingTheHighHalfThenItFollowsTheSign() {
    check("mad_hi(x, y, z)", |ty, [x, y, z]| (x.wrapping_mul(y) >> ty.bits) + z);
}

#[test]
fn GivenSignedAndUnsignedTypesWhenClampingThenEachUsesItsOwnOrder() {
    check("clamp(x, min(y, z), max(y, z))", |_, [x, y, z]| x.clamp(y.min(z), y.max(z)));
}

#[test]
fn GivenNarrowTypesWhenCountingBitsThenOnlyTheirOwnBitsCount() {
    check("clz(x)", |ty, [x]| (x.bits(ty).leading_zeros() + ty.bits - 64).into());
    check("popcount(x)", |ty, [x]| x.bits(ty).count_ones().into());
}

#[test]
fn GivenCountsPastTheWidthWhenRotatingThenTheyWrap() {
    check("rotate(x, y)", |ty, [x, count]| {
        let shifted = u128::from(x.bits(ty)) << count.rem_euclid(ty.bits.into());
        (shifted | shifted >> ty.bits) as i128
    });
}

#[test]
fn GivenNegativeLowHalvesWhenUpsamplingThenTheyAreNotSignExtended() {
    for (&input, &output) in INTEGERS.iter().zip(&INTEGERS[2..]) {
        let expression = &format!("upsample(x, as_{}#(y))", input.unsigned().name);
        Lanewise { expression, input, output }.check(&combinations(&input.samples()), |[x, y]| {
            x << input.bits | i128::from(y.bits(input))
        });
    }
}

#[test]
fn GivenOperandsOf24BitsWhenMultiplyingThenTheLow32BitsAreKept() {
    Lanewise { expression: "mad24(x, y, z)", input: INT, output: INT }
        .check(&combinations(&[-(1 << 23), -3, 0, 1000, (1 << 23) - 1]), |[x, y, z]: [i128; 3]| {
            x * y + z
        });
}

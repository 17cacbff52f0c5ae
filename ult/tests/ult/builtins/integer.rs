//! The integer functions, with bit fields and dot products.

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

#[test]
fn GivenEachTypeWhenReversingBitsThenOnlyItsOwnBitsMove() {
    check("bit_reverse(x)", |ty, [x]| (x.bits(ty).reverse_bits() >> (64 - ty.bits)).into());
}

#[test]
fn GivenEmptyWholeAndInnerFieldsWhenExtractingAndInsertingThenOnlyTheirBitsCount() {
    for ty in [CHAR, USHORT, INT, ULONG] {
        let fields = [(0, 0), (ty.bits, 0), (0, ty.bits), (3, 4), (ty.bits - 1, 1)];
        let operands: Vec<[i128; 3]> = combinations(&ty.samples())
            .into_iter()
            .flat_map(|[x]| fields.map(|(offset, count)| [x, offset.into(), count.into()]))
            .collect();
        let check = |call: &str, expected: fn([i128; 3]) -> i128| {
            let expression =
                &format!("as_{}#({call}, convert_uint#(y), convert_uint#(z)))", ty.name);
            Lanewise { expression, input: ty, output: ty }.check_length(3, &operands, expected);
        };
        check("bitfield_extract_unsigned(x", |[x, at, count]| x >> at & ((1 << count) - 1));
        check("bitfield_extract_signed(x", |[x, at, count]| match count {
            0 => 0,
            _ => x >> at << (128 - count) >> (128 - count),
        });
        check("bitfield_insert(x, ~x", |[x, at, count]| {
            let field = ((1 << count) - 1) << at;
            x & !field | !x << at & field
        });
    }
}

#[test]
fn GivenBytesOfEachSignWhenTakingDotProductsThenOnlyTheAccumulatingFormSaturates() {
    let operands =
        combinations(&[0, 0x0102_03ff, 0x7f7f_7f7f, 0x8080_8080, 0xffff_ffff, 0x7fff_fffe]);
    for (a, b, sum) in
        [(UCHAR, UCHAR, UINT), (CHAR, CHAR, INT), (UCHAR, CHAR, INT), (CHAR, UCHAR, INT)]
    {
        let wrap = |ty: Type, bits: i128| (bits - ty.min()).rem_euclid(1 << ty.bits) + ty.min();
        let dot = |x: i128, y: i128| -> i128 {
            [0, 8, 16, 24].iter().map(|at| wrap(a, x >> at) * wrap(b, y >> at)).sum()
        };
        let factors = format!("as_{}4(x), as_{}4(y)", a.name, b.name);
        let (wrapping, saturating) =
            (format!("(uint)z + dot({factors})"), format!("dot_acc_sat({factors}, z)"));
        let apply = |expression| Lanewise { expression, input: sum, output: sum };
        apply(&wrapping).check_length(1, &operands, |[x, y, z]| z + dot(x, y));
        apply(&saturating)
            .check_length(1, &operands, |[x, y, z]| sum.saturate(wrap(sum, z) + dot(x, y)));
    }
}

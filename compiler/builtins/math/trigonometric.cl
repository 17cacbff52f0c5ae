// Sine, cosine and tangent.
//
// Each writes its argument as (k - offset) steps plus a small r, where a step is half or a quarter
// of a turn, and approximates on r. Only the low bits of the integer k are kept.

// Payne and Hanek's reduction, for an `x` of any size. `x` is an integer times 2^(16 row - 16), and
// the table holds the fraction of a turn in that unit, so whole turns never arise. In its fixed
// point, the leading products and sums are exact.
__for((T, U), FLOAT_PAIRS)
T __reduce_huge_angle(T x, double steps_per_turn, double offset, U *k) {
    int exponent = (int)(as_##U(ABS(x)) >> FRACTION_BITS(T)) - EXPONENT_BIAS(T);
    int row = (exponent - FRACTION_BITS(T) + 16) >> 4;
    double units = x * POWER_OF_TWO(T, U, 16 - 16 * row);
    double part0 = __turns_per_unit[4 * row], part1 = __turns_per_unit[4 * row + 1];
    double product0 = units * part0, product1 = units * part1;

    if (!IS_DOUBLE(T)) {
        double shifted = FMA(product0, steps_per_turn, offset) + SHIFTER(double);
        double nearest = (shifted - SHIFTER(double) - offset) * (1 / steps_per_turn);
        *k = (U)as_ulong(shifted);
        return (T)((FMA(units, part0, -nearest) + product1) * (2 * PI_double));
    }

    double error0 = FMA(units, part0, -product0), error1 = FMA(units, part1, -product1);
    double coarse = (product0 - RINT(product0)) + (error0 - RINT(error0));
    double fine = product1 - RINT(product1);
    double shifted = FMA(coarse + fine, steps_per_turn, offset) + SHIFTER(double);
    coarse -= (shifted - SHIFTER(double) - offset) * (1 / steps_per_turn);
    *k = (U)as_ulong(shifted);

    double part2 = __turns_per_unit[4 * row + 2], part3 = __turns_per_unit[4 * row + 3];
    double product2 = units * part2, error2 = FMA(units, part2, -product2);
    double sum0 = coarse + fine, sum1 = sum0 + error1, turns = sum1 + product2;
    double low = (coarse - sum0 + fine) + (sum0 - sum1 + error1) + (sum1 - turns + product2);
    low = FMA(low + FMA(units, part3, error2), 2 * PI_double, turns * (2 * PI_MIDDLE_double));
    return (T)FMA(turns, 2 * PI_double, low);
}

// r and k. A quick reduction has an absolute error, not a relative one, and suits only arguments
// that still have a fraction.
__for((T, U), FLOAT_PAIRS)
T __reduce_angle(T x, T steps_per_turn, T offset, bool quick, U *k) {
    T per_radian = INVERSE_PI_##T * (steps_per_turn * 0.5f), back = -2 / steps_per_turn;
    T shifted = offset == 0 ? FMA(x, per_radian, SHIFTER(T))
                            : FMA(x, per_radian, offset) + SHIFTER(T);
    T steps = offset == 0 ? shifted - SHIFTER(T) : shifted - SHIFTER(T) - offset;
    T r = FMA(steps, back * PI_MIDDLE_##T, FMA(steps, back * PI_HIGH_##T, x));
    *k = as_##U(shifted);
    if (quick) return r;

    r = FMA(steps, back * PI_LOW_##T, r);
    if (RARELY(ABS(x) > BY_TYPE(T, 0x1p17f, 0x1p40)))
        r = __reduce_huge_angle(x, (double)steps_per_turn, (double)offset, k);
    return r;
}

// Rounding must not carry a sine past 1: kernels go on to take its acos, or sqrt(1 - s * s).
__for(T, FLOAT_TYPES)
T __within_one(T x) { return AT_MOST(AT_LEAST(x, (T)-1), (T)1); }

// sin(x + offset * pi)
__for((T, U), FLOAT_PAIRS)
T __sine(T x, T offset, bool quick) {
    U k;
    T r = __reduce_angle(x, (T)2, offset, quick, &k);
    return __within_one(FLIP(T, U, r, k << (BITS_OF(U) - 1)) * __sin_poly(r * r));
}

__for(T, FLOAT_TYPES) __elementwise
T sin(T x) { return __sine(x, (T)0, (bool)IS_RELAXED(T)); }

__for(T, FLOAT_TYPES) __elementwise
T cos(T x) { return __sine(ABS(x), (T)0.5f, (bool)IS_RELAXED(T)); }

__for((T, U), FLOAT_PAIRS) __elementwise
T sincos(T x, T *cosine) {
    U k;
    T r = __reduce_angle(x, (T)4, (T)0, (bool)IS_RELAXED(T), &k), square = r * r;
    T sin_r = r * __sin_quarter_poly(square), cos_r = __cos_quarter_poly(square);
    bool odd = (k & 1) != 0;
    U half_turn = (k << (BITS_OF(U) - 2)) & SIGN_BIT(U);
    *cosine = FLIP(T, U, odd ? -sin_r : cos_r, half_turn);
    return FLIP(T, U, odd ? cos_r : sin_r, half_turn);
}

// The tangent of r plus k quarter turns.
__for((T, U), FLOAT_PAIRS)
T __tangent(T r, U k) {
    T square = r * r;
    T above = FMA(r * square, __tan_numerator_poly(square), r);
    T below = __tan_denominator_poly(square);
    bool odd = (k & 1) != 0;
    return (odd ? -below : above) / (odd ? above : below);
}

__for((T, U), FLOAT_PAIRS)
T __tan(T x, bool quick) {
    U k;
    T r = __reduce_angle(ABS(x), (T)4, (T)0, quick, &k);
    return FLIP(T, U, __tangent(r, k), SIGN_OF(U, x));
}

__for(T, FLOAT_TYPES) __elementwise
T tan(T x) { return __tan(x, (bool)IS_RELAXED(T)); }

// `x` less the nearest even integer.
__for(T, FLOAT_TYPES)
T __less_whole_turns(T x) { return FMA(RINT(x * 0.5f), (T)-2, x); }

// sin(pi r), for r up to one half. Either zero gives +0.
__for(T, FLOAT_TYPES)
T __sinpi_near_zero(T r) { return __within_one(FMA(r, __sinpi_poly(r * r), (T)0)); }

// The parity is wrong from FIRST_COARSE up, but there r is zero.
__for((T, U), FLOAT_PAIRS) __elementwise
T sinpi(T x) {
    T a = ABS(x);
    U odd = as_##U(a + FIRST_COARSE(T)) << (BITS_OF(U) - 1);
    return FLIP(T, U, __sinpi_near_zero(FLIP(T, U, a - RINT(a), odd)), SIGN_OF(U, x));
}

__for(T, FLOAT_TYPES) __elementwise
T cospi(T x) { return __sinpi_near_zero(0.5f - ABS(__less_whole_turns(x))); }

__for((T, U), FLOAT_PAIRS) __elementwise
T tanpi(T x) {
    T h = __less_whole_turns(ABS(x)), shifted = FMA(h, (T)2, SHIFTER(T));
    T r = FMA(shifted - SHIFTER(T), (T)-0.5f, h);
    U k = as_##U(shifted);
    // Zeros and poles have the signs of sinpi / cospi.
    U exact_sign = r == 0 ? (k + 1) << (BITS_OF(U) - 2) : 0;
    return FLIP(T, U, __tangent(r * PI_##T, k), (as_##U(x) ^ exact_sign) & SIGN_BIT(U));
}

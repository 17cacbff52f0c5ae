// Exponentials and hyperbolic functions.
//
// Each writes its argument as n log(2) + r for an integer n, approximates on r, and scales by 2^n.

// `value` times 2^n, in two steps so that the result may be denormal or overflow. Past the reach
// of those, `value` is meaningless and only the sign of n counts.
__for((T, U), FLOAT_PAIRS)
T __scale_far(T value, T shifted) {
    T reach = 2 * EXPONENT_BIAS(T) - 4;
    U first = as_##U(shifted) >> 1;
    T result = value * POWER_OF_TWO(T, U, first) * POWER_OF_TWO(T, U, as_##U(shifted) - first);
    result = shifted > SHIFTER(T) + reach ? INFINITY : result;
    return shifted < SHIFTER(T) - reach ? 0 : result;
}

// `value`, which is between 1/2 and 2, times 2^n.
__for((T, U), FLOAT_PAIRS)
T __scale(T value, T shifted) {
    T result = as_##T(as_##U(value) + (as_##U(shifted) << FRACTION_BITS(T)));
    U reach = EXPONENT_BIAS(T) - 2;
    if (RARELY(as_##U(shifted) - (as_##U(SHIFTER(T)) - reach) > 2 * reach))
        result = __scale_far(value, shifted);
    return result;
}

__for(T, FLOAT_TYPES)
T __exp_shifted(T x) { return FMA(x, LOG2_E_##T, SHIFTER(T)); }

// r for the argument `x`.
__for(T, FLOAT_TYPES)
T __exp_rest(T x, T shifted) {
    T n = shifted - SHIFTER(T);
    return FMA(n, -LN_TWO_LOW_##T, FMA(n, -LN_TWO_##T, x));
}

// e^r for the argument `high + low`, where `shifted` comes from `high`.
__for(T, FLOAT_TYPES)
T __exp_wide_fraction(T high, T low, T shifted) {
    T n = shifted - SHIFTER(T);
    return __exp_precise_poly(FMA(n, -LN_TWO_##T, high) + FMA(n, -LN_TWO_LOW_##T, low));
}

__for(T, FLOAT_TYPES)
T __exp_wide(T high, T low) {
    T shifted = __exp_shifted(high);
    return __scale(__exp_wide_fraction(high, low, shifted), shifted);
}

// The error grows with the argument, as the relaxed limits allow.
float __quick_exp(float x) {
    float shifted = __exp_shifted(x);
    return __scale(__exp_poly(FMA(shifted - SHIFTER(float), -LN_TWO_float, x)), shifted);
}

__for(T, FLOAT_TYPES) __elementwise
T exp(T x) {
    if (IS_RELAXED(T)) return __quick_exp((float)x);
    T shifted = __exp_shifted(x);
    return __scale(__exp_poly(__exp_rest(x, shifted)), shifted);
}

__for(T, FLOAT_TYPES) __elementwise
T exp2(T x) {
    T shifted = x + SHIFTER(T);
    return __scale(__exp2_poly(x - (shifted - SHIFTER(T))), shifted);
}

__for(T, FLOAT_TYPES) __elementwise
T exp10(T x) {
    T shifted = FMA(x, LOG2_TEN_##T, SHIFTER(T));
    T n = shifted - SHIFTER(T);
    return __scale(__exp10_poly(FMA(n, -LOG10_TWO_LOW_##T, FMA(n, -LOG10_TWO_##T, x))), shifted);
}

// `unit * (e^x - 1)`, where `unit` is a power of two and `unit * 2^n` is normal.
__for((T, U), FLOAT_PAIRS)
T __expm1_in_units(T x, T unit) {
    T shifted = __exp_shifted(x);
    T r = __exp_rest(x, shifted);
    T scale = as_##T((as_##U(shifted) << FRACTION_BITS(T)) + as_##U(unit));
    return FMA(scale, FMA(r * r, __expm1_poly(r), r), scale - unit);
}

// Working in halves lets n reach one past the largest exponent.
__for(T, FLOAT_TYPES) __elementwise
T expm1(T x) {
    T halved = __expm1_in_units(AT_MOST(AT_LEAST(x, (T)-40), BY_TYPE(T, 89, 710)), (T)0.5f);
    return ABS(x) < 0x1p-60f ? x : halved + halved;
}

// The addition formula, on n log(2) and r.
__for((T, U), FLOAT_PAIRS) __elementwise
T sinh(T x) {
    T a = ABS(x), shifted = __exp_shifted(a);
    T r = __exp_rest(a, shifted), square = r * r;
    T sinh_r = FMA(r * square, __sinh_poly(square), r);
    T cosh_r_less_1 = square * __cosh_poly(square);

    U n = as_##U(shifted) << FRACTION_BITS(T), one_half = as_##U((T)0.5f);
    T up = as_##T(one_half + n), down = as_##T(one_half - n);
    T result = (up - down) + FMA(up + down, sinh_r, (up - down) * cosh_r_less_1);
    if (RARELY(a > BY_TYPE(T, 86, 706)))
        result = __scale_far(1 + (sinh_r + cosh_r_less_1), shifted - 1);
    return FLIP(T, U, result, SIGN_OF(U, x));
}

__for(T, FLOAT_TYPES) __elementwise
T cosh(T x) {
    T a = ABS(x), shifted = __exp_shifted(a);
    T up = __scale(__exp_poly(__exp_rest(a, shifted)), shifted - 1);
    return up + 0.25f / up;
}

__for((T, U), FLOAT_PAIRS) __elementwise
T tanh(T x) {
    T a = AT_MOST(ABS(x), (T)20);
    T grown = __expm1_in_units(a + a, (T)1);
    return FLIP(T, U, grown / (grown + 2), SIGN_OF(U, x));
}

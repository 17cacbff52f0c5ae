// Logarithms and inverse hyperbolic functions.
//
// Each writes its argument as m 2^e with m near 1, and takes log(m) as 2 atanh((m - 1) / (m + 1)).

// The signed integer in the sign and exponent fields.
float __top_field(uint bits) { return (int)bits >> 23; }
double __top_field(ulong bits) {
    return as_double((bits >> 52) ^ as_ulong(0x1p52 + 2048)) - (0x1p52 + 2048);
}

// m and e for a positive, normal `x`, with m from `lowest` to twice that.
__for((T, U), FLOAT_PAIRS)
T __log_split_normal(T x, T lowest, T *e) {
    U distance = as_##U(x) - as_##U(lowest);
    *e = __top_field(distance);
    return as_##T(as_##U(x) - (distance & as_##U((T)-INFINITY)));
}

// m and e for any `x`. Where the logarithm is infinite or NaN, so is e, and m is finite.
__for(T, FLOAT_TYPES)
T __log_split(T x, T lowest, T *e) {
    T m = __log_split_normal(x, lowest, e);
    if (RARELY(__is_unusual(x))) {
        T scaled_e, scaled_m = __log_split_normal(x * 0x1p64f, lowest, &scaled_e);
        T special = x < 0 ? NAN : x;
        special = x == 0 ? -INFINITY : special;
        *e = (x > 0) & (x < 1) ? scaled_e - 64 : special;
        m = scaled_m;
    }
    return m;
}

// log(1 + f), for f from -1/3 to 1/2. As 2s is f - sf, the error of s touches only small terms.
__for(T, FLOAT_TYPES)
T __log_near_one(T f) {
    T s = f / (f + 2), square = s * s;
    return FMA(s, FMA(square, __log_poly(square), -f), f);
}

// log(m), and e.
__for(T, FLOAT_TYPES)
T __log_fraction(T x, T *e) { return __log_near_one(__log_split(x, SQRT_HALF_##T, e) - 1); }

__for(T, FLOAT_TYPES) __elementwise
T log(T x) {
    T e, fraction = __log_fraction(x, &e);
    return FMA(e, LN_TWO_##T, fraction);
}

__for(T, FLOAT_TYPES) __elementwise
T log2(T x) {
    T e, fraction = __log_fraction(x, &e);
    return FMA(fraction, LOG2_E_##T, e);
}

__for(T, FLOAT_TYPES) __elementwise
T log10(T x) {
    T e, fraction = __log_fraction(x, &e);
    return FMA(e, LOG10_TWO_##T, FMA(fraction, LOG10_E_##T, e * LOG10_TWO_LOW_##T));
}

// log(x) as the result plus `low`, with about 7 more bits than a float or 9 more than a double.
// Here s is twice the usual one, and each `_low` is what rounding took from its namesake.
__for(T, FLOAT_TYPES)
T __log_wide(T x, T *low) {
    T e, f = __log_split(x, SQRT_HALF_##T, &e) - 1;
    T half_f = f * 0.5f, inverse = 1 / (half_f + 1);
    T s = f * inverse, s_low = FMA(-s, half_f, f - s) * inverse;
    T square = s * s, cube = square * s, series = __log_wide_poly(square);

    T fraction = FMA(cube, series, s);
    T fraction_low = FMA(s_low, FMA(square, (T)0.25f, (T)1), FMA(cube, series, s - fraction));
    if (IS_DOUBLE(T)) {
        T cube_low = FMA(FMA(s, s, -square), s, FMA(square, s, -cube));
        fraction_low = FMA(cube_low, series, fraction_low);
    }

    T sum = FMA(e, LN_TWO_##T, fraction);
    *low = (FMA(e, LN_TWO_##T, -sum) + fraction) + FMA(e, LN_TWO_LOW_##T, fraction_low);
    return sum;
}

// As log1p, but -0 gives +0. With m from 3/4 up, m - 1 comes exactly from `x` where it matters.
__for((T, U), FLOAT_PAIRS)
T __log1p(T x) {
    T e, sum = x + 1, m = __log_split(sum, (T)0.75f, &e);
    T scale = as_##T(as_##U((T)1) + as_##U(m) - as_##U(sum));
    T f = ABS(e) < 64 ? FMA(x, scale, scale - 1) : m - 1;
    return FMA(e, LN_TWO_##T, __log_near_one(f));
}

__for((T, U), FLOAT_PAIRS) __elementwise
T log1p(T x) { return as_##T(as_##U(__log1p(x)) | SIGN_OF(U, x)); }

// log(1 + `excess`), where that sum tends to 2a. A huge `a` would have overflowed on the way.
__for(T, FLOAT_TYPES)
T __log_towards_twice(T a, T excess) {
    bool huge = a > 0x1p60f;
    T result = __log1p(huge ? a : excess);
    return huge ? result + LN_TWO_##T : result;
}

__for((T, U), FLOAT_PAIRS) __elementwise
T asinh(T x) {
    T a = ABS(x);
    T excess = FMA(a, a / (1 + SQRT(FMA(a, a, (T)1))), a);
    return FLIP(T, U, __log_towards_twice(a, excess), SIGN_OF(U, x));
}

__for(T, FLOAT_TYPES) __elementwise
T acosh(T x) {
    T t = AT_LEAST(x, (T)0) - 1;
    return __log_towards_twice(x, t + SQRT(FMA(t, t, t + t)));
}

__for((T, U), FLOAT_PAIRS) __elementwise
T atanh(T x) {
    T a = ABS(x);
    return FLIP(T, U, 0.5f * __log1p((a + a) / (1 - a)), SIGN_OF(U, x));
}

// Error and gamma functions.

// 1 / erfc(a) is (1 + w / 16)^16 for a polynomial w. Each step squares that sum without forming
// it, so small arguments keep their precision.
__for((T, U), FLOAT_PAIRS) __elementwise
T erf(T x) {
    T a = AT_MOST(ABS(x), BY_TYPE(T, 4, 6));
    T w = a * __erf_poly(a);
    w = FMA(w * 0x1p-5f, w, w);
    w = FMA(w * 0x1p-4f, w, w);
    w = FMA(w * 0x1p-3f, w, w);
    w = FMA(w * 0x1p-2f, w, w);
    return FLIP(T, U, w / (w + 1), SIGN_OF(U, x));
}

__for(T, FLOAT_TYPES) __elementwise
T erfc(T x) {
    T a = AT_MOST(ABS(x), BY_TYPE(T, 10.25f, 27.5f));
    T inverse = 1 / (a + 3), square = a * a;
    T gaussian = __exp_wide(-square, FMA(-a, a, square));
    T tail = __erfc_poly(FMA(a + a, inverse, (T)-1)) * inverse * gaussian;
    tail = x < 0 ? 2 - tail : tail;
    return a < 0x1p-60f ? 1 : tail;
}

// What Stirling's series adds to (t - 1/2) log(t) - t + log(2 pi) / 2, from t = 3 up.
__for(T, FLOAT_TYPES)
T __stirling_tail(T inverse_t) { return inverse_t * __stirling_poly(inverse_t * inverse_t); }

// log(gamma(a + 3) / sqrt(2 pi)), as the result plus `low`.
__for(T, FLOAT_TYPES)
T __log_gamma_wide(T a, T *low) {
    T t = a + 3, t_low = a - (t - 3), inverse = 1 / t;
    T log_low, log_high = __log_wide(t, &log_low);
    // The terms are (t - 1/2) (log(t) - 1), whose factors are exact, and a smaller rest.
    T rest = __stirling_tail(inverse) - 0.5f;
    T sum = FMA(t - 0.5f, log_high - 1, rest);
    T rounding = FMA(t - 0.5f, log_high - 1, -sum) + rest;
    *low = FMA(t_low, FMA(inverse, (T)-0.5f, log_high), FMA(t - 0.5f, log_low, rounding));
    return sum;
}

// gamma(a) is gamma(a + 3) / (a (a + 1) (a + 2)), and gamma(-a) is pi / (sinpi(-a) a gamma(a)).
// Half the power of two comes last, as gamma(a + 3) overflows before the result does.
__for((T, U), FLOAT_PAIRS) __elementwise
T tgamma(T x) {
    T a = AT_MOST(ABS(x), BY_TYPE(T, 44, 190));
    T low, high = __log_gamma_wide(a, &low), steps = FMA(a, a + 3, (T)2);
    T above = SQRT_TWO_PI_##T, below = copysign(a, x) * steps;
    if (RARELY(x < 0)) {
        high = -high;
        low = -low;
        above = x == RINT(x) ? NAN : (0.5f * SQRT_TWO_PI_##T) * steps;
        below = sinpi(x);
    }
    T shifted = __exp_shifted(high);
    U first = as_##U(shifted) >> 1;
    T scaled = __exp_wide_fraction(high, low, shifted) * POWER_OF_TWO(T, U, first);
    T result = scaled * above / below * POWER_OF_TWO(T, U, as_##U(shifted) - first);
    // Factorials are integers, so the smaller ones can be exact.
    return x == RINT(x) ? RINT(result) : result;
}

// Below 3, a fit that has the zeros at 1 and 2 as factors; below 1, that fit at a + 1.
__for(T, FLOAT_TYPES) __elementwise
T lgamma_r(T x, int *sign) {
    T a = ABS(x), log_a = log(a);
    T less_1 = a < 1 ? a : a - 1, less_2 = a < 1 ? a - 1 : a - 2;
    T inverse = 1 / (a < 3 ? less_1 + 3 : a);
    T near = FMA(less_1 * less_2, __lgamma_poly(less_2 * inverse), a < 1 ? -log_a : 0);
    T far = FMA(a - 0.5f, log_a - 1, STIRLING_OFFSET_##T + __stirling_tail(inverse));
    T result = a < 3 ? near : far;
    *sign = 1;
    if (RARELY(x <= 0)) {
        T sine = sinpi(x);
        bool pole = x == RINT(x);
        T reflected = (LN_PI_##T - log(ABS(sine)) - log_a) - result;
        result = a < 0x1p-60f ? result : reflected;
        result = pole ? INFINITY : result;
        *sign = pole ? 0 : sine < 0 ? -1 : 1;
    }
    return result;
}

__for(T, FLOAT_TYPES) __elementwise
T lgamma(T x) {
    int sign;
    return lgamma_r(x, &sign);
}

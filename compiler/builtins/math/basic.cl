// Math functions that are exact or round once: signs, rounding, comparing, and taking values apart.

__for(T, FLOAT_TYPES)
__for((NAME, OP), (fabs, fabs), (sqrt, fsqrt), (floor, ffloor), (ceil, fceil),
      (trunc, ftrunc), (rint, frint)) __elementwise
T NAME(T x) { return __ir_##OP(x); }

__for(T, FLOAT_TYPES) __for(NAME, fma, mad) __elementwise
T NAME(T x, T y, T z) { return FMA(x, y, z); }

__for((T, U), FLOAT_PAIRS) __elementwise
T copysign(T x, T y) { return as_##T((as_##U(x) & ~SIGN_BIT(U)) | SIGN_OF(U, y)); }

// Adding one half itself would round the value just below one half up to 1.
__for(T, FLOAT_TYPES) __elementwise
T round(T x) { return __ir_ftrunc(x + copysign(BELOW_ONE(T) * 0.5f, x)); }

__for(T, FLOAT_TYPES) __for(NAME, fmin, fmax) __elementwise
T NAME(T x, T y) {
    T chosen = __ir_##NAME(x, y);
    return y != y ? x : chosen;
}

__for(T, FLOAT_TYPES) __for((NAME, BEATS, TIE), (minmag, <, fmin), (maxmag, >, fmax)) __elementwise
T NAME(T x, T y) {
    T a = ABS(x), b = ABS(y), tie = TIE(x, y);
    T unless_x = b BEATS a ? y : tie;
    return a BEATS b ? x : unless_x;
}

__for(T, FLOAT_TYPES) __elementwise
T fdim(T x, T y) { return x <= y ? 0 : x - y; }

__for((T, U), FLOAT_PAIRS) __elementwise
T nan(U code) { return as_##T(as_##U((T)NAN) | (code & ~SIGN_BIT(U))); }

__for((T, U), FLOAT_PAIRS) __elementwise
T nextafter(T x, T y) {
    U step = (x < y) == (x > 0) ? 1 : -1;
    U bits = x == 0 ? SIGN_OF(U, y) | 1 : as_##U(x) + step;
    T next = x == y ? y : as_##T(bits);
    return (x != x) | (y != y) ? x + y : next;
}

__for(T, FLOAT_TYPES) __elementwise
T modf(T x, T *whole) {
    T integer = __ir_ftrunc(x);
    *whole = integer;
    return copysign(x == integer ? 0 : x - integer, x);
}

__for((T, U), FLOAT_PAIRS) __elementwise
T fract(T x, T *whole) {
    T integer = __ir_ffloor(x);
    *whole = integer;
    T fraction = AT_MOST(x - integer, BELOW_ONE(T));
    return (x == 0) | (ABS(x) == INFINITY) ? as_##T(SIGN_OF(U, x)) : fraction;
}

// Whether `a` is anything but positive and normal.
__for((T, U), FLOAT_PAIRS)
bool __is_unusual(T a) {
    U lowest = as_##U(SMALLEST_NORMAL(T));
    return as_##U(a) - lowest >= as_##U((T)INFINITY) - lowest;
}

__for((T, U), FLOAT_PAIRS) __elementwise
T frexp(T x, int *exponent) {
    U exponent_mask = as_##U((T)INFINITY);
    T a = ABS(x);
    int power = (int)(as_##U(a) >> FRACTION_BITS(T)) - (EXPONENT_BIAS(T) - 1);
    T fraction = as_##T((as_##U(x) & ~exponent_mask) | as_##U((T)0.5f));
    if (RARELY(__is_unusual(a))) {
        bool denormal = (a > 0) & (a < 1);
        U scaled = as_##U(x * 0x1p64f);
        power = denormal ? (int)((scaled & exponent_mask) >> FRACTION_BITS(T)) + power - 64 : 0;
        fraction = denormal ? as_##T((scaled & ~exponent_mask) | as_##U((T)0.5f)) : x;
    }
    *exponent = power;
    return fraction;
}

__for(T, FLOAT_TYPES) __elementwise
T logb(T x) {
    T exponent;
    __log_split(ABS(x), (T)1, &exponent);
    return exponent;
}

// The cast takes -infinity to INT_MIN, which is FP_ILOGB0. FP_ILOGBNAN is INT_MAX.
__for(T, FLOAT_TYPES) __elementwise
int ilogb(T x) {
    T exponent = logb(x);
    return exponent < INFINITY ? (int)exponent : INT_MAX;
}

// Three factors span every exponent. The largest comes last, so that only one product rounds
// unless the result is zero anyway.
__for((T, U), FLOAT_PAIRS) __elementwise
T ldexp(T x, int n) {
    int limit = EXPONENT_BIAS(T) - 1;
    int last = clamp(n, -limit, limit);
    if (RARELY(last != n)) {
        int middle = clamp(n - last, -limit, limit);
        int first = clamp(n - last - middle, -limit, limit);
        x = x * POWER_OF_TWO(T, U, first) * POWER_OF_TWO(T, U, middle);
    }
    return x * POWER_OF_TWO(T, U, last);
}

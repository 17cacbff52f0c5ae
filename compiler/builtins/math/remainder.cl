// Exact remainders.

// The remainder of `a` by `b`, which have no sign. `quotient` gets an integer below FIRST_COARSE
// whose low 8 bits are those of the true quotient.
//
// A rounded quotient of that size is right or one too large, and in both cases the fma is exact.
// A larger one is first cut down by dividing by `b` times powers of two.
__for((T, U), FLOAT_PAIRS)
T __divide_exactly(T a, T b, T *quotient) {
    if (RARELY(a >= b * FIRST_COARSE(T))) {
        int exponent;
        T step = frexp(b, &exponent) * (0x1p9f / FIRST_COARSE(T));
        while ((a >= b * FIRST_COARSE(T)) & (b > 0) & (a < INFINITY)) {
            T multiple = step * as_##T(as_##U(a) & as_##U((T)INFINITY));
            T rest = FMA(-__ir_ftrunc(a / multiple), multiple, a);
            a = rest < 0 ? rest + multiple : rest;
        }
    }
    T whole = __ir_ftrunc(a / b);
    T rest = FMA(-whole, b, a);
    *quotient = rest < 0 ? whole - 1 : whole;
    rest = rest < 0 ? rest + b : rest;
    // Only an infinite `b` needs this.
    return a < b ? a : rest;
}

__for((T, U), FLOAT_PAIRS) __elementwise
T fmod(T x, T y) {
    T quotient;
    return FLIP(T, U, __divide_exactly(ABS(x), ABS(y), &quotient), SIGN_OF(U, x));
}

__for((T, U), FLOAT_PAIRS) __elementwise
T remquo(T x, T y, int *low_quotient) {
    T b = ABS(y), quotient;
    T rest = __divide_exactly(ABS(x), b, &quotient);
    U bits = as_##U(quotient + FIRST_COARSE(T));
    bool up = (rest + rest > b) | ((rest + rest == b) & ((bits & 1) != 0));
    bits = (up ? bits + 1 : bits) & 127;
    bits = SIGN_OF(U, x) != SIGN_OF(U, y) ? -bits : bits;
    *low_quotient = (int)(rest != rest ? 0 : bits);
    return FLIP(T, U, up ? rest - b : rest, SIGN_OF(U, x));
}

__for(T, FLOAT_TYPES) __elementwise
T remainder(T x, T y) {
    int low_quotient;
    return remquo(x, y, &low_quotient);
}

// Explicit conversions, and those between `half` bits and wider types.
//
// Instructions round to nearest. A directed rounding compares that result with the exact value,
// and moves to the neighbouring bit pattern if it fell on the wrong side.

// Integer to integer

__for(D, INTEGER_TYPES) __for(MODE, ROUNDING_SUFFIXES) __for(S, INTEGER_TYPES) __elementwise
D convert_##D##__N##MODE(S x) { return x; }

__for(D, INTEGER_TYPES) __for(MODE, ROUNDING_SUFFIXES) __for(S, INTEGER_TYPES) __elementwise
D convert_##D##__N##_sat##MODE(S x) {
    if ((long)MIN_OF(D) > (long)MIN_OF(S)) x = max(x, (S)MIN_OF(D));
    if ((ulong)MAX_OF(D) < (ulong)MAX_OF(S)) x = min(x, (S)MAX_OF(D));
    return x;
}

// Floating point to integer. The cast itself rounds towards zero.

__for(D, INTEGER_TYPES) __for((MODE, ROUND), INTEGER_ROUNDINGS) __for(S, FLOAT_TYPES) __elementwise
D convert_##D##__N##MODE(S x) { return (D)ROUND(x); }

__for(D, INTEGER_TYPES) __for((MODE, ROUND), INTEGER_ROUNDINGS) __for(S, FLOAT_TYPES) __elementwise
D convert_##D##__N##_sat##MODE(S x) {
    // The maximum turns a NaN into the lower limit, which is right for unsigned types.
    if (IS_SIGNED(D)) x = x == x ? x : (S)0;
    S rounded = __ir_fmax(ROUND(x), (S)MIN_OF(D));
    if (sizeof(D) < sizeof(S)) return (D)__ir_fmin(rounded, (S)MAX_OF(D));
    // As an `S` the upper limit rounds up, to the first value that does not fit.
    return rounded >= (S)MAX_OF(D) ? MAX_OF(D) : (D)rounded;
}

// To floating point

// What to add to the bits of a result that was rounded to nearest, given whether its magnitude is
// over or under the exact one.
int __rounding_step(int rounding, bool negative, bool over, bool under) {
    bool away_from_zero = rounding == (negative ? DOWNWARD : UPWARD);
    return away_from_zero ? (int)under : -(int)over;
}

__for(D, FLOAT_TYPES) __for(MODE, , _rte) __for(S, INTEGER_TYPES, FLOAT_TYPES) __elementwise
D convert_##D##__N##MODE(S x) { return x; }

__for((D, U), FLOAT_PAIRS) __for((MODE, ROUNDING), DIRECTED_ROUNDINGS) __for(S, INTEGER_TYPES)
__elementwise
D convert_##D##__N##MODE(S x) {
    D nearest = x;
    if (sizeof(S) < sizeof(D)) return nearest;
    bool fits = nearest < (D)MAX_OF(S);
    bool over = !fits | (abs((S)nearest) > abs(x)), under = fits & (abs((S)nearest) < abs(x));
    return as_##D(as_##U(nearest) + __rounding_step(ROUNDING, x < 0, over, under));
}

__for((D, U), FLOAT_PAIRS) __for((MODE, ROUNDING), DIRECTED_ROUNDINGS) __for(S, FLOAT_TYPES)
__elementwise
D convert_##D##__N##MODE(S x) {
    D nearest = x;
    if (sizeof(S) <= sizeof(D)) return nearest;
    S magnitude = __ir_fabs(nearest), exact = __ir_fabs(x);
    int step = __rounding_step(ROUNDING, x < 0, magnitude > exact, magnitude < exact);
    return as_##D(as_##U(nearest) + step);
}

// Half

__elementwise
float __from_half(ushort bits) { return __ir_fromhalf(bits); }

__for(MODE, , _rte) __elementwise
ushort __to_half##MODE(float x) { return __ir_tohalf(x); }

__for((MODE, ROUNDING), DIRECTED_ROUNDINGS) __elementwise
ushort __to_half##MODE(float x) {
    ushort nearest = __ir_tohalf(x);
    float magnitude = __ir_fabs(__ir_fromhalf(nearest)), exact = __ir_fabs(x);
    return nearest + __rounding_step(ROUNDING, x < 0, magnitude > exact, magnitude < exact);
}

// Rounding twice is safe if the first step truncates and sets the last bit when it is inexact.
__for(MODE, ROUNDING_SUFFIXES) __elementwise
ushort __to_half##MODE(double x) {
    float truncated = convert_float_rtz(x);
    return __to_half##MODE(as_float(as_uint(truncated) | (truncated != x)));
}

__for(MODE, ROUNDING_SUFFIXES) __for(S, FLOAT_TYPES) __elementwise
half convert_half##__N##MODE(S x) { return as_half(__to_half##MODE(x)); }

// An integer that float has to round is far beyond the range of half.
__for(MODE, ROUNDING_SUFFIXES) __for(S, INTEGER_TYPES) __elementwise
half convert_half##__N##MODE(S x) { return convert_half##MODE((float)x); }

__for(D, ANY_FLOAT_TYPES) __for(MODE, ROUNDING_SUFFIXES) __elementwise
D convert_##D##__N##MODE(half x) { return x; }

__for(D, INTEGER_TYPES) __for(SAT, , _sat) __for(MODE, ROUNDING_SUFFIXES) __elementwise
D convert_##D##__N##SAT##MODE(half x) { return convert_##D##SAT##MODE((float)x); }

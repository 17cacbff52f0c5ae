// The math, common and geometric functions on `half`. Most round the result for float, whose spare
// bits make that as good as rounding once.

__for(NAME, acos, acosh, acospi, asin, asinh, asinpi, atan, atanh, atanpi, cbrt, ceil, cos, cosh,
      cospi, erf, erfc, exp, exp2, exp10, expm1, fabs, floor, lgamma, log, log2, log10, log1p, logb,
      rint, round, rsqrt, sin, sinh, sinpi, sqrt, tan, tanh, tanpi, tgamma, trunc,
      degrees, radians, sign)
__elementwise
half NAME(half x) { return (half)NAME((float)x); }

__for(NAME, atan2, atan2pi, copysign, fdim, fmax, fmin, fmod, hypot, maxmag, minmag, pow, powr,
      remainder, max, min, step)
__elementwise
half NAME(half x, half y) { return (half)NAME((float)x, (float)y); }

__for(NAME, ldexp, pown, rootn) __elementwise
half NAME(half x, int n) { return (half)NAME((float)x, n); }

__for(NAME, frexp, lgamma_r) __elementwise
half NAME(half x, int *second) { return (half)NAME((float)x, second); }

__for(NAME, modf, sincos) __elementwise
half NAME(half x, half *second) {
    float wide, first = NAME((float)x, &wide);
    *second = (half)wide;
    return (half)first;
}

__elementwise
half fract(half x, half *whole) {
    float wide, fraction = fract((float)x, &wide);
    *whole = (half)wide;
    return (half)AT_MOST(fraction, 0x1.ffcp-1f);
}

__elementwise
half remquo(half x, half y, int *low_quotient) {
    return (half)remquo((float)x, (float)y, low_quotient);
}

__elementwise
int ilogb(half x) { return ilogb((float)x); }

__for(NAME, mad, clamp, mix, smoothstep) __elementwise
half NAME(half x, half y, half z) { return (half)NAME((float)x, (float)y, (float)z); }

// Rounding to float can land on a tie between two halves, so an inexact sum is rounded to odd
// instead. Taking either term from the sum gives an error that has the right sign or is zero, and
// taking the larger gives the exact one.
__elementwise
half fma(half x, half y, half z) {
    float a = x, b = y, c = z, sum = FMA(a, b, c);
    if (__RELAXED_MATH) return (half)sum;
    float outwards = (FMA(a, b, c - sum) + (FMA(a, b, -sum) + c)) * sum;
    uint truncated = outwards < 0 ? as_uint(sum) - 1 : as_uint(sum);
    return (half)as_float(ABS(outwards) > 0 ? truncated | 1 : truncated);
}

__elementwise
half nan(ushort code) { return as_half((ushort)(0x7e00 | (code & 0x1ff))); }

__elementwise
half nextafter(half x, half y) {
    float from = x, to = y;
    int step = (from < to) == (from > 0) ? 1 : -1;
    half next = as_half((ushort)(from == 0 ? (as_ushort(y) & 0x8000) | 1 : as_ushort(x) + step));
    return (from != from) | (to != to) ? (half)NAN : from == to ? y : next;
}

// No sum of squares of halves leaves the range of float.

__for(N, , 2, 3, 4)
half dot(half##N a, half##N b) { return (half)dot(convert_float##N(a), convert_float##N(b)); }

__for(N, , 2, 3, 4)
half length(half##N p) { return (half)SQRT(dot(convert_float##N(p), convert_float##N(p))); }

__for(N, , 2, 3, 4)
half distance(half##N a, half##N b) {
    float##N between = convert_float##N(a) - convert_float##N(b);
    return (half)SQRT(dot(between, between));
}

__for(N, , 2, 3, 4)
half##N normalize(half##N p) { return convert_half##N(normalize(convert_float##N(p))); }

__for(N, 3, 4)
half##N cross(half##N a, half##N b) {
    return convert_half##N(cross(convert_float##N(a), convert_float##N(b)));
}

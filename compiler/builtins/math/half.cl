// The functions on `half`. Most round the result for float, whose spare bits make that as good as
// rounding once.

__for(NAME, acos, acosh, acospi, asin, asinh, asinpi, atan, atanh, atanpi, cbrt, ceil, cos, cosh,
      cospi, erf, erfc, exp, exp2, exp10, expm1, fabs, floor, lgamma, log, log2, log10, log1p, logb,
      rint, round, rsqrt, sin, sinh, sinpi, sqrt, tan, tanh, tanpi, tgamma, trunc)
__when(defined(cl_khr_fp16)) __elementwise
half NAME(half x) { return (half)NAME((float)x); }

__for(NAME, atan2, atan2pi, copysign, fdim, fmax, fmin, fmod, hypot, maxmag, minmag, pow, powr,
      remainder)
__when(defined(cl_khr_fp16)) __elementwise
half NAME(half x, half y) { return (half)NAME((float)x, (float)y); }

__for(NAME, ldexp, pown, rootn) __when(defined(cl_khr_fp16)) __elementwise
half NAME(half x, int n) { return (half)NAME((float)x, n); }

__for(NAME, frexp, lgamma_r) __when(defined(cl_khr_fp16)) __elementwise
half NAME(half x, int *second) { return (half)NAME((float)x, second); }

__for(NAME, modf, sincos) __when(defined(cl_khr_fp16)) __elementwise
half NAME(half x, half *second) {
    float wide, first = NAME((float)x, &wide);
    *second = (half)wide;
    return (half)first;
}

__when(defined(cl_khr_fp16)) __elementwise
half fract(half x, half *whole) {
    float wide, fraction = fract((float)x, &wide);
    *whole = (half)wide;
    return (half)AT_MOST(fraction, 0x1.ffcp-1f);
}

__when(defined(cl_khr_fp16)) __elementwise
half remquo(half x, half y, int *low_quotient) {
    return (half)remquo((float)x, (float)y, low_quotient);
}

__when(defined(cl_khr_fp16)) __elementwise
int ilogb(half x) { return ilogb((float)x); }

// In float, a tiny addend could be lost from a product that lies on a tie.
__for((NAME, WIDE), (fma, double), (mad, float)) __when(defined(cl_khr_fp16)) __elementwise
half NAME(half x, half y, half z) { return (half)FMA((WIDE)x, (WIDE)y, (WIDE)z); }

__when(defined(cl_khr_fp16)) __elementwise
half nan(ushort code) { return as_half((ushort)(0x7e00 | (code & 0x1ff))); }

__when(defined(cl_khr_fp16)) __elementwise
half nextafter(half x, half y) {
    float from = x, to = y;
    int step = (from < to) == (from > 0) ? 1 : -1;
    half next = as_half((ushort)(from == 0 ? (as_ushort(y) & 0x8000) | 1 : as_ushort(x) + step));
    return (from != from) | (to != to) ? (half)NAN : from == to ? y : next;
}

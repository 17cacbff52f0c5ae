// The `native_` and `half_` forms. Most are the full function, which is as quick as any that
// GPU code would accept in its place.

__for(FORM, native, half) __for(NAME, exp2, exp10, log, log2, log10, sqrt) __elementwise
float FORM##_##NAME(float x) { return NAME(x); }

__elementwise
float half_rsqrt(float x) { return rsqrt(x); }

// To 15 bits. The correction is a parabola, so it is large, or NaN, for any guess that is far off.
__elementwise
float native_rsqrt(float x) {
    float z = __guess_rsqrt(x), correction = __quick_rsqrt_poly(x * z * z), root = z * correction;
    if (RARELY(!(correction < 1.0368f))) root = 1 / SQRT(x);
    return root;
}

__for(FORM, native, half) __elementwise
float FORM##_exp(float x) { return __quick_exp(x); }

__for(FORM, native, half) __elementwise
float FORM##_powr(float x, float y) { return exp2(y * log2(x)); }

__for(FORM, native, half) __elementwise
float FORM##_divide(float x, float y) { return x / y; }

__for(FORM, native, half) __elementwise
float FORM##_recip(float x) { return 1 / x; }

// The `half_` forms have a relative limit, even next to a zero.
__for(NAME, sin, cos, tan) __elementwise
float half_##NAME(float x) { return NAME(x); }

__elementwise
float native_sin(float x) { return __sine(x, 0.0f, true); }

__elementwise
float native_cos(float x) { return __sine(ABS(x), 0.5f, true); }

__elementwise
float native_tan(float x) { return __tan(x, true); }

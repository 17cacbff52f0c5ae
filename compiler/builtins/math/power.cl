// Powers and roots.

// e^(y log(a)), where the true exponent is `y * (1 + y_error)`. Zeros, infinities and NaNs come
// out as that formula gives them, which is what powr specifies.
__for(T, FLOAT_TYPES)
T __power(T a, T y, T y_error) {
    if (IS_RELAXED(T)) return exp2(y * log2(a));
    T log_low, log_high = __log_wide(a, &log_low);
    log_low = y_error == 0 ? log_low : FMA(log_high, y_error, log_low);
    T product = y * log_high;
    return __exp_wide(product, FMA(y, log_low, FMA(y, log_high, -product)));
}

__for(T, FLOAT_TYPES) __elementwise
T powr(T x, T y) { return __power(x, y, (T)0); }

__for((T, U), FLOAT_PAIRS) __elementwise
T pow(T x, T y) {
    T a = ABS(x), result = __power(a, y, (T)0);
    // Kernels often take small powers this way, and then nothing else is left of the function.
    // One comparison finds 2, 3 and 4, and 6 with them.
    bool is_small = (as_##U(y) & ~(as_##U((T)3) ^ as_##U((T)4))) == as_##U((T)2);
    if (RARELY((x <= 0) | (result != result) | is_small)) {
        bool integer = RINT(y) == y, odd = integer & (RINT(y * 0.5f) != y * 0.5f);
        result = (y == 0) | (x == 1) | ((a == 1) & integer) ? 1 : result;
        result = odd ? FLIP(T, U, result, SIGN_OF(U, x)) : result;
        result = (x < 0) & (a < INFINITY) & !integer ? NAN : result;
        result = y == 2 ? x * x : y == 3 ? x * x * x : y == 4 ? x * x * (x * x) : result;
    }
    return result;
}

// The sign of `x` if `n` is odd.
__for((T, U), FLOAT_PAIRS)
U __sign_of_power(T x, int n) { return as_##U(x) & ((U)n << (BITS_OF(U) - 1)); }

__for((T, U), FLOAT_PAIRS) __elementwise
T pown(T x, int n) {
    T y = n;
    T y_error = IS_DOUBLE(T) ? 0 : ((T)(n & -256) - y + (T)(n & 255)) / y;
    T result = FLIP(T, U, __power(ABS(x), y, y_error), __sign_of_power(x, n));
    result = n == 2 ? x * x : result;
    return n == 0 ? 1 : result;
}

__for((T, U), FLOAT_PAIRS) __elementwise
T rootn(T x, int n) {
    T y = 1 / (T)n;
    T result = __power((n & 1) != 0 ? ABS(x) : x, y, FMA(-y, (T)n, (T)1));
    return n == 0 ? NAN : FLIP(T, U, result, __sign_of_power(x, n));
}

// x^(-1/2) to 3.5 %. The bits of a value are nearly its logarithm, so this halves and negates them.
__for((T, U), FLOAT_PAIRS)
T __guess_rsqrt(T x) {
    U offset = (U)(EXPONENT_BIAS(T) * 1536 - 69) << (FRACTION_BITS(T) - 10);
    return as_##T(offset - (as_##U(x) >> 1));
}

// With a guess z, the root is z (1 - d)^(-1/2), where d is 1 - x z^2. That takes half the time of a
// square root and a division.
__for(T, FLOAT_TYPES) __elementwise
T rsqrt(T x) {
    T z = __guess_rsqrt(x);
    T d = FMA(-(x * z), z, (T)1);
    T root = FMA(z, d * __rsqrt_poly(d), z);
    if (RARELY(__is_unusual(x))) root = 1 / SQRT(x);
    return root;
}

// a^(-1/3) to 3.5 %, in 11 bits so that its square is exact. The top bits of `a` become an
// integer, and one fma takes a third of that and leaves it in the low bits of its result.
__for((T, U), FLOAT_PAIRS)
T __guess_inverse_cbrt(T a) {
    int dropped = FRACTION_BITS(T) - 10;
    T logarithm = as_##T((as_##U(a) >> dropped) | as_##U(FIRST_COARSE(T))) - FIRST_COARSE(T);
    T offset = FIRST_COARSE(T) + ((EXPONENT_BIAS(T) * 4096 - 208) / 3);
    return as_##T(as_##U(FMA(logarithm, (T)-1 / 3, offset)) << dropped);
}

// For a guess z, the root is x z^2 (1 - d)^(-2/3), where d is 1 - |x| z^3. An infinity makes d
// infinite, and the series positive because its degree is even.
__for(T, FLOAT_TYPES) __elementwise
T cbrt(T x) {
    T a = ABS(x), z = __guess_inverse_cbrt(a);
    if (RARELY(a < SMALLEST_NORMAL(T))) z = __guess_inverse_cbrt(a * 0x1p60f) * 0x1p20f;
    T root = x * (z * z);
    T d = FMA(-ABS(root), z, (T)1);
    return FMA(root, d * __cbrt_poly(d), root);
}

__for(T, FLOAT_TYPES) __elementwise
T hypot(T x, T y) {
    T sum = FMA(x, x, y * y), result = SQRT(sum);
    if (RARELY(__is_unusual(sum))) {
        T up = BY_TYPE(T, 0x1p90f, 0x1p600), scale = sum < 1 ? up : 1 / up;
        T a = x * scale, b = y * scale;
        result = SQRT(FMA(a, a, b * b)) * (sum < 1 ? 1 / up : up);
        result = (ABS(x) == INFINITY) | (ABS(y) == INFINITY) ? INFINITY : result;
    }
    return result;
}

// Integer functions.

__for((T, U), SIGNED_PAIRS) __elementwise
U abs(T x) { return __ir_abs(x); }

__for(T, UNSIGNED_TYPES) __for(N, ALL_LENGTHS)
T##N abs(T##N x) { return x; }

__for((T, U), INTEGER_PAIRS) __elementwise
U abs_diff(T x, T y) { return (U)max(x, y) - (U)min(x, y); }

__for(T, SIGNED_TYPES) __for((NAME, OP), (min, mins), (max, maxs), (mul_hi, mulhis)) __elementwise
T NAME(T x, T y) { return __ir_##OP(x, y); }

__for(T, UNSIGNED_TYPES) __for((NAME, OP), (min, minu), (max, maxu), (mul_hi, mulhiu)) __elementwise
T NAME(T x, T y) { return __ir_##OP(x, y); }

__for(T, INTEGER_TYPES) __elementwise
T clamp(T x, T low, T high) { return min(max(x, low), high); }

__for(T, INTEGER_TYPES) __for(NAME, clz, popcount) __elementwise
T NAME(T x) { return __ir_##NAME(x); }

__when(__OPENCL_C_VERSION__ >= 200) __for(T, INTEGER_TYPES) __elementwise
T ctz(T x) { return __ir_ctz(x); }

__for(T, INTEGER_TYPES) __elementwise
T rotate(T x, T count) { return __ir_rotl(x, count); }

// The sum is twice the bits in common plus the bits that differ.
__for(T, INTEGER_TYPES) __elementwise
T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }

__for(T, INTEGER_TYPES) __elementwise
T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }

__for(T, UNSIGNED_TYPES) __elementwise
T add_sat(T x, T y) { return x + min(y, (T)~x); }

__for(T, UNSIGNED_TYPES) __elementwise
T sub_sat(T x, T y) { return max(x, y) - y; }

// The end of the range that has the sign of `x`.
__for(T, SIGNED_TYPES)
T __signed_limit(T x) { return (x >> (BITS_OF(T) - 1)) ^ MAX_OF(T); }

__for((T, U), SIGNED_PAIRS) __elementwise
T add_sat(T x, T y) {
    T sum = (U)x + (U)y, limit = __signed_limit(x);
    return (T)((sum ^ x) & (sum ^ y)) < 0 ? limit : sum;
}

__for((T, U), SIGNED_PAIRS) __elementwise
T sub_sat(T x, T y) {
    T difference = (U)x - (U)y, limit = __signed_limit(x);
    return (T)((difference ^ x) & (x ^ y)) < 0 ? limit : difference;
}

__for((T, U), INTEGER_PAIRS) __elementwise
T mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; }

__for((T, WIDE), (char, int), (uchar, uint), (short, int), (ushort, uint), (int, long), (uint, ulong))
__elementwise
T mad_sat(T x, T y, T z) { return convert_##T##_sat((WIDE)x * y + z); }

__elementwise
ulong mad_sat(ulong x, ulong y, ulong z) {
    ulong sum = add_sat(x * y, z);
    return mul_hi(x, y) != 0 ? ULONG_MAX : sum;
}

// The 128-bit sum fits if its high half is the sign of its low half.
__elementwise
long mad_sat(long x, long y, long z) {
    ulong low = (ulong)x * y + z;
    long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z), limit = __signed_limit(high);
    return high == (long)low >> 63 ? (long)low : limit;
}

__for(T, int, uint) __for(N, ALL_LENGTHS)
T##N mul24(T##N x, T##N y) { return x * y; }

__for(T, int, uint) __for(N, ALL_LENGTHS)
T##N mad24(T##N x, T##N y, T##N z) { return x * y + z; }

__for((T, U, WIDE), (char, uchar, short), (uchar, uchar, ushort), (short, ushort, int),
      (ushort, ushort, uint), (int, uint, long), (uint, uint, ulong))
__elementwise
WIDE upsample(T high, U low) { return (WIDE)high << BITS_OF(T) | low; }

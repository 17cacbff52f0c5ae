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

// Extended bit operations. A shift by the whole width would shift by nothing, so an empty field is
// a case of its own.

__for((T, U), INTEGER_PAIRS) __elementwise
T bitfield_insert(T base, T insert, uint offset, uint count) {
    U field = count == 0 ? (U)0 : (U)(MAX_OF(U) >> (BITS_OF(T) - count) << offset);
    return bitselect((U)base, (U)((U)insert << offset), field);
}

__for((I, U), SIGNED_PAIRS) __for(T, I, U) __for((SIGN, R), (signed, I), (unsigned, U)) __elementwise
R bitfield_extract_##SIGN(T base, uint offset, uint count) {
    R at_top = (U)base << (BITS_OF(T) - offset - count);
    return count == 0 ? (R)0 : (R)(at_top >> (BITS_OF(T) - count));
}

// Swaps each field that `mask` covers with the one above it.
uint __swap_fields(uint x, uint mask, int width) { return bitselect(x << width, x >> width, mask); }

__for(T, char, uchar, short, ushort, int, uint) __elementwise
T bit_reverse(T x) {
    uint bits = __swap_fields(x, 0x55555555, 1);
    bits = __swap_fields(__swap_fields(bits, 0x33333333, 2), 0x0f0f0f0f, 4);
    if (sizeof(T) > 1) bits = __swap_fields(bits, 0x00ff00ff, 8);
    return sizeof(T) > 2 ? rotate(bits, 16u) : bits;
}

__for(T, long, ulong) __elementwise
T bit_reverse(T x) { return upsample(bit_reverse((uint)x), bit_reverse((uint)(x >> 32))); }

// Dot products of four bytes.

__for((SIGNS, R), (uu, uint), (ss, int), (us, int))
R dot_4x8packed_##SIGNS##_##R(uint a, uint b) { return __ir_dot##SIGNS(a, b); }

int dot_4x8packed_su_int(uint a, uint b) { return __ir_dotus(b, a); }

__for((SIGNS, A, B, R), DOT_PRODUCTS)
R dot_acc_sat_4x8packed_##SIGNS##_##R(uint a, uint b, R sum) {
    return add_sat(sum, dot_4x8packed_##SIGNS##_##R(a, b));
}

__for((SIGNS, A, B, R), DOT_PRODUCTS)
R dot(A a, B b) { return dot_4x8packed_##SIGNS##_##R(as_uint(a), as_uint(b)); }

__for((SIGNS, A, B, R), DOT_PRODUCTS)
R dot_acc_sat(A a, B b, R sum) { return add_sat(sum, dot(a, b)); }

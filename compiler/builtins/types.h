// Lists of types and lengths for `__for`, and facts about a type.

#define SIGNED_TYPES char, short, int, long
#define UNSIGNED_TYPES uchar, ushort, uint, ulong
#define INTEGER_TYPES SIGNED_TYPES, UNSIGNED_TYPES
// The floating-point types that instructions take. Functions on `half` go by way of `float`.
#define FLOAT_TYPES float, double
#define ANY_FLOAT_TYPES half, FLOAT_TYPES
#define ALL_TYPES INTEGER_TYPES, ANY_FLOAT_TYPES
#define COLLECTIVE_TYPES int, uint, long, ulong, ANY_FLOAT_TYPES

// Each type with the unsigned integer of its size.
#define SIGNED_PAIRS (char, uchar), (short, ushort), (int, uint), (long, ulong)
#define UNSIGNED_PAIRS (uchar, uchar), (ushort, ushort), (uint, uint), (ulong, ulong)
#define INTEGER_PAIRS SIGNED_PAIRS, UNSIGNED_PAIRS
#define FLOAT_PAIRS (float, uint), (double, ulong)
#define ALL_PAIRS INTEGER_PAIRS, (half, ushort), FLOAT_PAIRS

// The signs of an integer dot product, as its name has them, with its operands and its result.
#define DOT_PRODUCTS \
    (uu, uchar4, uchar4, uint), (ss, char4, char4, int), (us, uchar4, char4, int), \
    (su, char4, uchar4, int)

#define VECTOR_LENGTHS 2, 3, 4, 8, 16
// The empty length makes `T##N` a scalar.
#define ALL_LENGTHS , VECTOR_LENGTHS

// `F(0, ...), F(1, ...)` and so on for `N` lanes. Unlike a loop, it leaves nothing to unroll.
#define EACH_LANE(N, F, ...) EACH_LANE_##N(F, __VA_ARGS__)
#define EACH_LANE_2(F, ...) F(0, __VA_ARGS__), F(1, __VA_ARGS__)
#define EACH_LANE_3(F, ...) EACH_LANE_2(F, __VA_ARGS__), F(2, __VA_ARGS__)
#define EACH_LANE_4(F, ...) EACH_LANE_3(F, __VA_ARGS__), F(3, __VA_ARGS__)
#define EACH_LANE_8(F, ...) \
    EACH_LANE_4(F, __VA_ARGS__), F(4, __VA_ARGS__), F(5, __VA_ARGS__), F(6, __VA_ARGS__), \
    F(7, __VA_ARGS__)
#define EACH_LANE_16(F, ...) \
    EACH_LANE_8(F, __VA_ARGS__), F(8, __VA_ARGS__), F(9, __VA_ARGS__), F(10, __VA_ARGS__), \
    F(11, __VA_ARGS__), F(12, __VA_ARGS__), F(13, __VA_ARGS__), F(14, __VA_ARGS__), \
    F(15, __VA_ARGS__)

#define READ_LANE(i, from) from[i]
#define COPY_LANE(i, to, from) to[i] = from[i]
#define PICK_LANE(i, from, indices) __pick(from, indices[i])

#define BITS_OF(T) (8 * (int)sizeof(T))

// These three take an integer type.
#define IS_SIGNED(T) ((T)-1 < (T)0)
#define MAX_OF(T) ((T)(ULONG_MAX >> (64 - BITS_OF(T) + IS_SIGNED(T))))
#define MIN_OF(T) ((T)~MAX_OF(T))

// The most work-items in a group: `MAX_GROUP_ITEMS` in the compiler.
#define MAX_GROUP_ITEMS 4096

// The suffixes that name a rounding mode. The empty one is the default.
#define ROUNDING_SUFFIXES , _rte, _rtz, _rtp, _rtn
// Directed rounding modes, each with the suffix that names it.
#define TO_ZERO 1
#define UPWARD 2
#define DOWNWARD 3
#define DIRECTED_ROUNDINGS (_rtz, TO_ZERO), (_rtp, UPWARD), (_rtn, DOWNWARD)
// Each suffix with what to apply to a floating-point value before casting it to an integer.
#define INTEGER_ROUNDINGS (, ), (_rtz, ), (_rte, __ir_frint), (_rtp, __ir_fceil), (_rtn, __ir_ffloor)

// Each floating-point type with the signed integers of its shape, and what comparing it gives.
#define COMPARABLE_TYPES \
    (half, short, int), (half2, short2, short2), (half3, short3, short3), (half4, short4, short4), \
    (half8, short8, short8), (half16, short16, short16), \
    (float, int, int), (float2, int2, int2), (float3, int3, int3), (float4, int4, int4), \
    (float8, int8, int8), (float16, int16, int16), \
    (double, long, int), (double2, long2, long2), (double3, long3, long3), \
    (double4, long4, long4), (double8, long8, long8), (double16, long16, long16)

// What the math functions share. A name that ends in a type is for `NAME_##T` in generic code.

#define FMA __ir_fma
#define ABS __ir_fabs
#define SQRT __ir_fsqrt
#define RINT __ir_frint
// These two give `x` when it is NaN.
#define AT_MOST(x, limit) __ir_fmin(limit, x)
#define AT_LEAST(x, limit) __ir_fmax(limit, x)
#define RARELY(condition) __builtin_expect(condition, 0)

#define IS_DOUBLE(T) (sizeof(T) == 8)
// The relaxed limits are for float alone.
#define IS_RELAXED(T) (__RELAXED_MATH && !IS_DOUBLE(T))
#define BY_TYPE(T, if_float, if_double) (IS_DOUBLE(T) ? (T)(if_double) : (T)(if_float))

#define FRACTION_BITS(T) (IS_DOUBLE(T) ? 52 : 23)
#define EXPONENT_BIAS(T) (IS_DOUBLE(T) ? 1023 : 127)
#define SMALLEST_NORMAL(T) BY_TYPE(T, 0x1p-126f, 0x1p-1022)
#define BELOW_ONE(T) BY_TYPE(T, 0x1.fffffep-1f, 0x1.fffffffffffffp-1)
// From here up, every value is an integer.
#define FIRST_COARSE(T) BY_TYPE(T, 0x1p23f, 0x1p52)
// Adding this rounds a value to an integer, and leaves that integer in the low bits of the sum,
// which is then called `shifted`.
#define SHIFTER(T) BY_TYPE(T, 0x1.8p23f, 0x1.8p52)

// `U` is the unsigned integer of the size of `T`.
#define SIGN_BIT(U) ((U)1 << (BITS_OF(U) - 1))
#define SIGN_OF(U, x) (as_##U(x) & SIGN_BIT(U))
// `x`, negated if `sign` has its top bit set. It must have no other.
#define FLIP(T, U, x, sign) as_##T(as_##U(x) ^ (sign))
// 2^n for a normal result. Only the low bits of `n` count, so it may be the bits of a `shifted`.
#define POWER_OF_TWO(T, U, n) as_##T(((U)(n) << FRACTION_BITS(T)) + as_##U((T)1))

// The end of a function's name, with a radian and a half turn in the unit of its result.
#define ANGLE_UNITS (, ONE_OF, PI_OF), (pi, INVERSE_PI_OF, ONE_OF)
#define ONE_OF(T) ((T)1)
#define PI_OF(T) PI_##T
#define INVERSE_PI_OF(T) INVERSE_PI_##T

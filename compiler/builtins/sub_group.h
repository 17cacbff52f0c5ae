// The types and operations of the sub-group functions.

// The most in a group, with the smallest size.
#define MAX_SUB_GROUPS (MAX_GROUP_ITEMS / 8)

// A function's suffix, the IR's operation, the types that it is for, and what it combines of `x`.
// As with `fmin` and `fmax`, a NaN gives way to any number.
#define SUB_GROUP_COMBINERS \
    (add, add, INTEGER, x), (mul, mul, INTEGER, x), \
    (and, and, INTEGER, x), (or, or, INTEGER, x), (xor, xor, INTEGER, x), \
    (min, mins, SIGNED, x), (max, maxs, SIGNED, x), \
    (min, minu, UNSIGNED, x), (max, maxu, UNSIGNED, x), \
    (add, fadd, ANY_FLOAT, __widened(x)), (mul, fmul, ANY_FLOAT, __widened(x)), \
    (min, fmin, ANY_FLOAT, __unless_nan(__widened(x), INFINITY)), \
    (max, fmax, ANY_FLOAT, __unless_nan(__widened(x), -INFINITY))

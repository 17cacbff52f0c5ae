// Relational functions and shuffles.
//
// The operators already give 1 for scalars and -1 in the lanes of vectors, and `?:` already looks
// at a scalar's value and at a lane's top bit, so one definition serves both.

__for((T, I, R), COMPARABLE_TYPES)
__for((NAME, OP), (isequal, ==), (isnotequal, !=), (isgreater, >), (isgreaterequal, >=),
      (isless, <), (islessequal, <=))
R NAME(T x, T y) { return x OP y; }

__for((T, I, R), COMPARABLE_TYPES)
R islessgreater(T x, T y) { return (x < y) | (x > y); }

__for((T, I, R), COMPARABLE_TYPES)
R isordered(T x, T y) { return (x == x) & (y == y); }

__for((T, I, R), COMPARABLE_TYPES)
R isunordered(T x, T y) { return (x != x) | (y != y); }

__for((T, I, R), COMPARABLE_TYPES)
R isnan(T x) { return x != x; }

__for((T, I, R), COMPARABLE_TYPES)
R isinf(T x) { return fabs(x) == (T)INFINITY; }

__for((T, I, R), COMPARABLE_TYPES)
R isfinite(T x) { return fabs(x) < (T)INFINITY; }

__for((T, I, R), COMPARABLE_TYPES)
R isnormal(T x) { return isfinite(x) & (fabs(x) >= __least_normal(x)); }

__for((T, LEAST), (half, HALF_MIN), (float, FLT_MIN), (double, DBL_MIN)) __for(N, ALL_LENGTHS)
T __least_normal(T##N type) { return LEAST; }

__for((T, I, R), COMPARABLE_TYPES)
R signbit(T x) { return __builtin_astype(x, I) < 0; }

__for(T, SIGNED_TYPES) __for(NAME, any, all)
int NAME(T x) { return x < 0; }

__for(T, SIGNED_TYPES) __for((NAME, OP), (any, |), (all, &))
int NAME(T##2 x) { return (x.s0 < 0) OP (x.s1 < 0); }

__for(T, SIGNED_TYPES) __for((NAME, OP), (any, |), (all, &))
int NAME(T##3 x) { return NAME(x.s01) OP (x.s2 < 0); }

__for(T, SIGNED_TYPES) __for((NAME, OP), (any, |), (all, &)) __for(N, 4, 8, 16)
int NAME(T##N x) { return NAME(x.lo) OP NAME(x.hi); }

__for(T, INTEGER_TYPES) __for(N, ALL_LENGTHS)
T##N bitselect(T##N a, T##N b, T##N mask) { return a ^ ((a ^ b) & mask); }

__for((T, U), (half, ushort), FLOAT_PAIRS) __for(N, ALL_LENGTHS)
T##N bitselect(T##N a, T##N b, T##N mask) {
    return as_##T##N(bitselect(as_##U##N(a), as_##U##N(b), as_##U##N(mask)));
}

__for((T, U), ALL_PAIRS) __for(N, ALL_LENGTHS)
T##N select(T##N a, T##N b, U##N condition) { return condition ? b : a; }

__for((T, I), (char, char), (uchar, char), (short, short), (ushort, short), (int, int), (uint, int),
      (long, long), (ulong, long), (half, short), (float, int), (double, long))
__for(N, ALL_LENGTHS)
T##N select(T##N a, T##N b, I##N condition) { return condition ? b : a; }

// A tree of choices needs no memory, and folds to one lane when the index is a constant.
__for((T, U), ALL_PAIRS)
T __pick(T##2 x, U index) { return index & 1 ? x.s1 : x.s0; }

__for((T, U), ALL_PAIRS) __for(N, 4, 8, 16)
T __pick(T##N x, U index) { return __pick(index & N / 2 ? x.hi : x.lo, index); }

__for((T, U), ALL_PAIRS) __for(M, 2, 4, 8, 16) __for(N, 2, 4, 8, 16)
T##N shuffle(T##M x, U##N indices) { return (T##N)(EACH_LANE(N, PICK_LANE, x, indices)); }

__for((T, U), ALL_PAIRS) __for(M, 2, 4, 8, 16) __for(N, 2, 4, 8, 16)
T##N shuffle2(T##M x, T##M y, U##N indices) {
    return (indices & (U)M) != (U)0 ? shuffle(y, indices) : shuffle(x, indices);
}

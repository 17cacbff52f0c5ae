// Lists of types and lengths for `__for`, and facts about a type.

#define SIGNED_TYPES char, short, int, long
#define UNSIGNED_TYPES uchar, ushort, uint, ulong
#define INTEGER_TYPES SIGNED_TYPES, UNSIGNED_TYPES
#define FLOAT_TYPES float, double
#define ALL_TYPES INTEGER_TYPES, FLOAT_TYPES

// Each type with the unsigned integer of its size.
#define SIGNED_PAIRS (char, uchar), (short, ushort), (int, uint), (long, ulong)
#define UNSIGNED_PAIRS (uchar, uchar), (ushort, ushort), (uint, uint), (ulong, ulong)
#define INTEGER_PAIRS SIGNED_PAIRS, UNSIGNED_PAIRS
#define FLOAT_PAIRS (float, uint), (double, ulong)
#define ALL_PAIRS INTEGER_PAIRS, FLOAT_PAIRS

#define VECTOR_LENGTHS 2, 3, 4, 8, 16

#define BITS_OF(T) (8 * (int)sizeof(T))

// These three take an integer type.
#define IS_SIGNED(T) ((T)-1 < (T)0)
#define MAX_OF(T) ((T)(ULONG_MAX >> (64 - BITS_OF(T) + IS_SIGNED(T))))
#define MIN_OF(T) ((T)~MAX_OF(T))

// The most work-items in a group: `MAX_GROUP_ITEMS` in the compiler.
#define MAX_GROUP_ITEMS 4096

// Lists for the atomic functions.

// The prefixes of the OpenCL C 1.x functions, each with a type that it takes.
#define LEGACY_ATOMICS \
    (atomic, int), (atomic, uint), (atom, int), (atom, uint), (atom, long), (atom, ulong)
// Each type with the unsigned integer of its size.
#define ATOMIC_PAIRS (int, uint), (uint, uint), (long, ulong), (ulong, ulong), FLOAT_PAIRS

// The read-modify-write operations that ignore the sign, each with its instruction and the
// operator to apply to its operand.
#define SIGNLESS_UPDATES (add, add, ), (sub, add, -), (and, and, ), (or, or, ), (xor, xor, )

// The three forms of a function: the end of its name, and its last parameters.
#define ATOMIC_FORMS (, NO_ORDER), (_explicit, ORDER), (_explicit, ORDER_AND_SCOPE)
#define NO_ORDER()
#define ORDER() , memory_order order
#define ORDER_AND_SCOPE() , memory_order order, memory_scope scope

#define EXCHANGE_FORMS (, NO_ORDER), (_explicit, TWO_ORDERS), (_explicit, TWO_ORDERS_AND_SCOPE)
#define TWO_ORDERS() , memory_order success, memory_order failure
#define TWO_ORDERS_AND_SCOPE() , memory_order success, memory_order failure, memory_scope scope

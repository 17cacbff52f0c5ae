// Atomic functions. Every instruction is sequentially consistent across the whole machine, which
// satisfies any order and scope.

// OpenCL C 1.x. The `atom_` names come from the extensions, which alone have 64 bits.

__for((PREFIX, T), LEGACY_ATOMICS) __for((KEY, OP, SIGN), SIGNLESS_UPDATES)
T PREFIX##_##KEY(volatile T *p, T value) { return __ir_atomic_##OP(p, SIGN value); }

__for((PREFIX, T), LEGACY_ATOMICS) __for((KEY, STEP), (inc, 1), (dec, -1))
T PREFIX##_##KEY(volatile T *p) { return __ir_atomic_add(p, (T)STEP); }

__for((PREFIX, T), LEGACY_ATOMICS) __for(KEY, min, max)
T PREFIX##_##KEY(volatile T *p, T value) {
    return IS_SIGNED(T) ? __ir_atomic_##KEY##s(p, value) : __ir_atomic_##KEY##u(p, value);
}

__for((PREFIX, T), LEGACY_ATOMICS)
T PREFIX##_xchg(volatile T *p, T value) { return __ir_atomic_exchange(p, value); }

__for(PREFIX, atomic, atom)
float PREFIX##_xchg(volatile float *p, float value) {
    return as_float(__ir_atomic_exchange((volatile uint *)p, as_uint(value)));
}

__for((PREFIX, T), LEGACY_ATOMICS)
T PREFIX##_cmpxchg(volatile T *p, T expected, T desired) {
    return __ir_atomic_compareexchange(p, expected, desired);
}

// C11

__when(__OPENCL_C_VERSION__ >= 200) __for((T, U), ATOMIC_PAIRS)
void atomic_init(volatile atomic_##T *p, T value) { *(T *)p = value; }

__when(__OPENCL_C_VERSION__ >= 200) __for((FORM, MORE), ATOMIC_FORMS) __for((T, U), ATOMIC_PAIRS)
T atomic_load##FORM(const volatile atomic_##T *p MORE()) {
    return as_##T(__ir_atomic_load((volatile U *)p));
}

__when(__OPENCL_C_VERSION__ >= 200) __for((FORM, MORE), ATOMIC_FORMS) __for((T, U), ATOMIC_PAIRS)
void atomic_store##FORM(volatile atomic_##T *p, T value MORE()) { atomic_exchange(p, value); }

__when(__OPENCL_C_VERSION__ >= 200) __for((FORM, MORE), ATOMIC_FORMS) __for((T, U), ATOMIC_PAIRS)
T atomic_exchange##FORM(volatile atomic_##T *p, T value MORE()) {
    return as_##T(__ir_atomic_exchange((volatile U *)p, as_##U(value)));
}

__when(__OPENCL_C_VERSION__ >= 200) __for(KIND, strong, weak) __for((FORM, MORE), EXCHANGE_FORMS)
__for((T, U), ATOMIC_PAIRS)
bool atomic_compare_exchange_##KIND##FORM(volatile atomic_##T *p, T *expected, T desired MORE()) {
    U wanted = as_##U(*expected);
    U found = __ir_atomic_compareexchange((volatile U *)p, wanted, as_##U(desired));
    if (found != wanted) *expected = as_##T(found);
    return found == wanted;
}

__when(__OPENCL_C_VERSION__ >= 200) __for(KEY, add, sub, and, or, xor, min, max)
__for((FORM, MORE), ATOMIC_FORMS) __for(T, int, uint, long, ulong)
T atomic_fetch_##KEY##FORM(volatile atomic_##T *p, T value MORE()) {
    return atom_##KEY((volatile T *)p, value);
}

__when(__OPENCL_C_VERSION__ >= 200) __for((FORM, MORE), ATOMIC_FORMS)
bool atomic_flag_test_and_set##FORM(volatile atomic_flag *p MORE()) {
    return __ir_atomic_exchange((volatile int *)p, 1) != 0;
}

__when(__OPENCL_C_VERSION__ >= 200) __for((FORM, MORE), ATOMIC_FORMS)
void atomic_flag_clear##FORM(volatile atomic_flag *p MORE()) {
    __ir_atomic_exchange((volatile int *)p, 0);
}

// cl_ext_float_atomics

__when(__OPENCL_C_VERSION__ >= 200) __for((KEY, SIGN), (add, ), (sub, -))
__for((FORM, MORE), ATOMIC_FORMS) __for(T, FLOAT_TYPES)
T atomic_fetch_##KEY##FORM(volatile atomic_##T *p, T value MORE()) {
    return __ir_atomic_fadd((volatile T *)p, SIGN value);
}

// A number replaces a NaN, and a NaN replaces nothing.
__when(__OPENCL_C_VERSION__ >= 200) __for((KEY, BEATS), (min, <), (max, >))
__for((FORM, MORE), ATOMIC_FORMS) __for(T, FLOAT_TYPES)
T atomic_fetch_##KEY##FORM(volatile atomic_##T *p, T value MORE()) {
    T found = atomic_load(p);
    while ((value BEATS found) | (isnan(found) & !isnan(value)))
        if (atomic_compare_exchange_strong(p, &found, value)) break;
    return found;
}

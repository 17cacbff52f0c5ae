// Work-group collective functions.
//
// Work-items meet in a local array with a slot for each, and one more for a shared result. After
// a collective's last barrier an item reads only its own slot or the shared one, and before the
// next collective's first barrier it writes only its own, so none needs a closing barrier.
// Values are combined in a fixed order, so a floating-point result is the same in every variant.

__for(T, COLLECTIVE_TYPES)
local T *__group_slots_##T(void) {
    local T slots[MAX_GROUP_ITEMS + 1];
    return slots;
}

__for(T, COLLECTIVE_TYPES)
T __combine_add(T x, T y) { return x + y; }

__for(T, int, uint, long, ulong) __for(KEY, min, max)
T __combine_##KEY(T x, T y) { return KEY(x, y); }

__for(T, ANY_FLOAT_TYPES) __for(KEY, min, max)
T __combine_##KEY(T x, T y) { return f##KEY(x, y); }

// The first work-items each reduce a column of the slots, side by side; then the first of all
// reduces their results.
__when(__OPENCL_C_VERSION__ >= 200) __for(KEY, add, min, max) __for(T, COLLECTIVE_TYPES)
T work_group_reduce_##KEY(T x) {
    const uint columns = 16;
    local T *slots = __group_slots_##T();
    uint own = __own_local_index(), items = __group_items();
    slots[own] = x;
    __ir_barrier();
    if (own < min(columns, items)) {
        T column = slots[own];
        for (uint row = columns; row < items; row += columns)
            if (row + own < items) column = __combine_##KEY(column, slots[row + own]);
        slots[own] = column;
    }
    __ir_barrier();
    if (own == 0) {
        T total = slots[0];
        for (uint i = 1; i < min(columns, items); i++) total = __combine_##KEY(total, slots[i]);
        slots[MAX_GROUP_ITEMS] = total;
    }
    __ir_barrier();
    return slots[MAX_GROUP_ITEMS];
}

__when(__OPENCL_C_VERSION__ >= 200) __for(KEY, add, min, max)
__for((T, LOWEST, HIGHEST), (int, INT_MIN, INT_MAX), (uint, 0, UINT_MAX), (long, LONG_MIN, LONG_MAX),
      (ulong, 0, ULONG_MAX), (half, -INFINITY, INFINITY), (float, -INFINITY, INFINITY),
      (double, -INFINITY, INFINITY))
T work_group_scan_exclusive_##KEY(T x) {
    const T identity_add = 0, identity_min = HIGHEST, identity_max = LOWEST;
    local T *slots = __group_slots_##T();
    uint own = __own_local_index(), items = __group_items();
    slots[own] = x;
    __ir_barrier();
    if (own == 0) {
        T before = identity_##KEY;
        for (uint i = 0; i < items; i++) {
            T value = slots[i];
            slots[i] = before;
            before = __combine_##KEY(before, value);
        }
    }
    __ir_barrier();
    return slots[own];
}

__when(__OPENCL_C_VERSION__ >= 200) __for(KEY, add, min, max) __for(T, COLLECTIVE_TYPES)
T work_group_scan_inclusive_##KEY(T x) {
    return __combine_##KEY(work_group_scan_exclusive_##KEY(x), x);
}

__when(__OPENCL_C_VERSION__ >= 200) __for((NAME, KEY), (all, min), (any, max))
int work_group_##NAME(int predicate) { return work_group_reduce_##KEY(predicate != 0); }

__when(__OPENCL_C_VERSION__ >= 200) __for(T, COLLECTIVE_TYPES)
T work_group_broadcast(T value, size_t x, size_t y, size_t z) {
    local T shared;
    if (__own_local_index() == __local_index(x, y, z)) shared = value;
    __ir_barrier();
    T result = shared;
    __ir_barrier();
    return result;
}

__when(__OPENCL_C_VERSION__ >= 200) __for(T, COLLECTIVE_TYPES)
T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); }

__when(__OPENCL_C_VERSION__ >= 200) __for(T, COLLECTIVE_TYPES)
T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }

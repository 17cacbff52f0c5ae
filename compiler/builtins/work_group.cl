// Work-group collective functions.
//
// Each sub-group combines its own values and posts the total. The first sub-group then combines the
// totals, and posts the results in another array, so no collective needs a closing barrier. Values
// are combined in a fixed order, so a floating-point result is the same in every variant.

__for(T, COLLECTIVE_TYPES) __for(NAME, totals, results)
local T *__group_##NAME##_##T(void) {
    local T slots[MAX_SUB_GROUPS];
    return slots;
}

__for(T, COLLECTIVE_TYPES)
void __post_total(T total) {
    if (get_sub_group_local_id() == get_sub_group_size() - 1) __group_totals_##T()[get_sub_group_id()] = total;
    __ir_barrier();
}

__for(T, COLLECTIVE_TYPES)
T __combine_add(T x, T y) { return x + y; }

__for(T, int, uint, long, ulong) __for(KEY, min, max)
T __combine_##KEY(T x, T y) { return KEY(x, y); }

__for(T, ANY_FLOAT_TYPES) __for(KEY, min, max)
T __combine_##KEY(T x, T y) { return f##KEY(x, y); }

__when(__OPENCL_C_VERSION__ >= 200) __for(KEY, add, min, max) __for(T, COLLECTIVE_TYPES)
T work_group_reduce_##KEY(T x) {
    local T *totals = __group_totals_##T(), *results = __group_results_##T();
    uint lane = get_sub_group_local_id(), size = get_max_sub_group_size(), count = get_num_sub_groups();
    __ir_sub_group_muster();
    __post_total(sub_group_reduce_##KEY(x));
    if (__own_local_index() < min(size, count)) {
        T column = totals[lane];
        for (uint first = size; first < count; first += size)
            if (first + lane < count) column = __combine_##KEY(column, totals[first + lane]);
        T total = sub_group_reduce_##KEY(column);
        if (lane == 0) results[0] = total;
    }
    __ir_barrier();
    return results[0];
}

// What all the sub-groups before this one come to. The last item of each gives its total.
__for(KEY, add, min, max) __for(T, COLLECTIVE_TYPES)
T __scan_totals_##KEY(T total) {
    local T *totals = __group_totals_##T(), *results = __group_results_##T();
    uint lane = get_sub_group_local_id(), size = get_max_sub_group_size(), count = get_num_sub_groups();
    __post_total(total);
    if (__own_local_index() < min(size, count)) {
        T own = totals[lane], before = sub_group_scan_exclusive_##KEY(own);
        results[lane] = before;
        for (uint first = size; first < count; first += size) {
            T carried = sub_group_broadcast(__combine_##KEY(before, own), size - 1);
            own = totals[min(first + lane, count - 1)];
            before = __combine_##KEY(carried, sub_group_scan_exclusive_##KEY(own));
            results[first + lane] = before;
        }
    }
    __ir_barrier();
    return results[get_sub_group_id()];
}

__when(__OPENCL_C_VERSION__ >= 200) __for(KEY, add, min, max) __for(T, COLLECTIVE_TYPES)
T work_group_scan_exclusive_##KEY(T x) {
    __ir_sub_group_muster();
    T before = sub_group_scan_exclusive_##KEY(x);
    return __combine_##KEY(__scan_totals_##KEY(__combine_##KEY(before, x)), before);
}

__when(__OPENCL_C_VERSION__ >= 200) __for(KEY, add, min, max) __for(T, COLLECTIVE_TYPES)
T work_group_scan_inclusive_##KEY(T x) {
    __ir_sub_group_muster();
    T upto = sub_group_scan_inclusive_##KEY(x);
    return __combine_##KEY(__scan_totals_##KEY(upto), upto);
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

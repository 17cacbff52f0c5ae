// Sub-group functions.
//
// A sub-group is a run of consecutive linear local ids. The intrinsics work on whichever of its
// items are active, so the uniform functions and the non-uniform ones are the same.

uint get_max_sub_group_size(void) { return __ir_sub_group_size(); }

uint get_sub_group_id(void) { return (uint)__own_local_index() / get_max_sub_group_size(); }

uint get_sub_group_local_id(void) { return (uint)__own_local_index() % get_max_sub_group_size(); }

uint __sub_groups_of(uint items) {
    return (items + get_max_sub_group_size() - 1) / get_max_sub_group_size();
}

uint get_num_sub_groups(void) { return __sub_groups_of(__group_items()); }

__when(__OPENCL_C_VERSION__ >= 200)
uint get_enqueued_num_sub_groups(void) {
    return __sub_groups_of(__ir_enqueued_local_size(0) * __ir_enqueued_local_size(1) *
                           __ir_enqueued_local_size(2));
}

// The first test folds away once the local size is known.
uint get_sub_group_size(void) {
    uint items = __group_items(), size = get_max_sub_group_size();
    return items % size == 0 ? size : min(size, items - get_sub_group_id() * size);
}

void sub_group_barrier(cl_mem_fence_flags flags) { __ir_sub_group_barrier(); }

__when(__OPENCL_C_VERSION__ >= 200)
void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    atomic_work_item_fence(flags, memory_order_acq_rel, scope);
    __ir_sub_group_barrier();
}

// Votes

__for(FORM, _, _non_uniform_)
int sub_group##FORM##any(int predicate) { return __ir_sub_group_ballot(predicate != 0) != 0; }

__for(FORM, _, _non_uniform_)
int sub_group##FORM##all(int predicate) { return __ir_sub_group_ballot(predicate == 0) == 0; }

uint __first_active_lane(void) { return __ir_ctz(__ir_sub_group_ballot(true)); }

int sub_group_elect(void) { return get_sub_group_local_id() == __first_active_lane(); }

__for(T, ALL_TYPES)
int sub_group_non_uniform_all_equal(T x) { return sub_group_all(x == sub_group_broadcast_first(x)); }

// Ballots. No sub-group has more than 32 items, so only the first word counts.

uint4 __as_ballot(uint bits) { return (uint4)(bits, 0, 0, 0); }

uint __every_lane(void) { return UINT_MAX >> (32 - get_max_sub_group_size()); }

uint4 sub_group_ballot(int predicate) { return __as_ballot(__ir_sub_group_ballot(predicate != 0)); }

__for((RELATION, BITS), (eq, own), (lt, own - 1), (le, 2 * own - 1), (ge, -own), (gt, -2 * own))
uint4 get_sub_group_##RELATION##_mask(void) {
    uint own = 1u << get_sub_group_local_id();
    return __as_ballot((BITS) & __every_lane());
}

int sub_group_ballot_bit_extract(uint4 ballot, uint index) { return ballot.x >> index & 1; }

int sub_group_inverse_ballot(uint4 ballot) {
    return sub_group_ballot_bit_extract(ballot, get_sub_group_local_id());
}

uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(ballot.x & __every_lane()); }

__for((FORM, RELATION), (inclusive, le), (exclusive, lt))
uint sub_group_ballot_##FORM##_scan(uint4 ballot) {
    return popcount(ballot.x & get_sub_group_##RELATION##_mask().x);
}

uint sub_group_ballot_find_lsb(uint4 ballot) { return __ir_ctz(ballot.x & __every_lane()); }

uint sub_group_ballot_find_msb(uint4 ballot) { return 31 - __ir_clz(ballot.x & __every_lane()); }

// Shuffles. An index wraps around the sub-group.

__for(NAME, broadcast, non_uniform_broadcast) __for(T, ALL_TYPES) __elementwise
T sub_group_##NAME(T x, uint index) { return __ir_sub_group_shuffle(x, index); }

__for(T, ALL_TYPES)
T sub_group_broadcast_first(T x) { return __ir_sub_group_shuffle(x, __first_active_lane()); }

__for(T, ALL_TYPES)
T sub_group_shuffle(T x, uint index) { return __ir_sub_group_shuffle(x, index); }

__for((NAME, OPERATOR), (xor, ^), (up, -), (down, +)) __for(T, ALL_TYPES)
T sub_group_shuffle_##NAME(T x, uint distance) {
    return __ir_sub_group_shuffle(x, get_sub_group_local_id() OPERATOR distance);
}

__for(T, ALL_TYPES)
T sub_group_rotate(T x, int delta) {
    return __ir_sub_group_shuffle(x, get_sub_group_local_id() + delta);
}

__for(T, ALL_TYPES)
T sub_group_clustered_rotate(T x, int delta, uint cluster) {
    uint lane = get_sub_group_local_id();
    return __ir_sub_group_shuffle(x, lane & -cluster | lane + delta & cluster - 1);
}

// Reductions and scans. Halves are combined as floats, and rounded once.

__for((KEY, OP, CLASS, OPERAND), SUB_GROUP_COMBINERS) __for(T, CLASS##_TYPES)
T sub_group_clustered_reduce_##KEY(T x, uint cluster) {
    return (T)__ir_sub_group_reduce_##OP(OPERAND, cluster);
}

__for((KEY, OP, CLASS, OPERAND), SUB_GROUP_COMBINERS) __for(T, CLASS##_TYPES)
T sub_group_non_uniform_reduce_##KEY(T x) {
    return (T)__ir_sub_group_reduce_##OP(OPERAND, get_max_sub_group_size());
}

__for((KEY, OP, CLASS, OPERAND), SUB_GROUP_COMBINERS) __for(T, CLASS##_TYPES) __for(FORM, inclusive, exclusive)
T sub_group_non_uniform_scan_##FORM##_##KEY(T x) {
    return (T)__ir_sub_group_scan_##FORM##_##OP(OPERAND);
}

__for(FORM, reduce, scan_inclusive, scan_exclusive) __for(KEY, add, min, max) __for(T, ALL_TYPES)
T sub_group_##FORM##_##KEY(T x) { return sub_group_non_uniform_##FORM##_##KEY(x); }

__for(KEY, and, or, xor)
int sub_group_clustered_reduce_logical_##KEY(int predicate, uint cluster) {
    return sub_group_clustered_reduce_##KEY(predicate != 0, cluster);
}

__for(FORM, reduce, scan_inclusive, scan_exclusive) __for(KEY, and, or, xor)
int sub_group_non_uniform_##FORM##_logical_##KEY(int predicate) {
    return sub_group_non_uniform_##FORM##_##KEY(predicate != 0) & 1;
}

__for(T, FLOAT_TYPES)
T __widened(T x) { return x; }

float __widened(half x) { return x; }

__for(T, FLOAT_TYPES)
T __unless_nan(T x, float otherwise) { return x == x ? x : otherwise; }

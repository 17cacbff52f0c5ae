// Work-item functions, barriers, fences and address space queries.

// The dimension is nearly always a constant, and then the choice folds away.
__for((QUERY, BEYOND), (global_id, 0), (local_id, 0), (group_id, 0), (global_offset, 0),
      (global_size, 1), (local_size, 1), (num_groups, 1))
size_t get_##QUERY(uint dimension) {
    return __by_dimension(dimension, __ir_##QUERY(0), __ir_##QUERY(1), __ir_##QUERY(2), BEYOND);
}

size_t __by_dimension(uint dimension, size_t x, size_t y, size_t z, size_t beyond) {
    return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond;
}

uint get_work_dim(void) { return __ir_work_dim(); }

__when(__OPENCL_C_VERSION__ >= 200)
size_t get_enqueued_local_size(uint dimension) {
    return __by_dimension(dimension, __ir_enqueued_local_size(0), __ir_enqueued_local_size(1),
                          __ir_enqueued_local_size(2), 1);
}

__when(__OPENCL_C_VERSION__ >= 200)
size_t get_global_linear_id(void) {
    size_t x = __ir_global_id(0) - __ir_global_offset(0);
    size_t y = __ir_global_id(1) - __ir_global_offset(1);
    size_t z = __ir_global_id(2) - __ir_global_offset(2);
    return (z * __ir_global_size(1) + y) * __ir_global_size(0) + x;
}

__when(__OPENCL_C_VERSION__ >= 200)
size_t get_local_linear_id(void) { return __own_local_index(); }

size_t __local_index(size_t x, size_t y, size_t z) {
    return (z * __ir_local_size(1) + y) * __ir_local_size(0) + x;
}

size_t __own_local_index(void) {
    return __local_index(__ir_local_id(0), __ir_local_id(1), __ir_local_id(2));
}

size_t __group_items(void) { return __ir_local_size(0) * __ir_local_size(1) * __ir_local_size(2); }

// One thread runs a whole group, so only a fence that other groups can observe costs anything.

void barrier(cl_mem_fence_flags flags) { __ir_barrier(); }

__when(__OPENCL_C_VERSION__ >= 200)
void work_group_barrier(cl_mem_fence_flags flags) { __ir_barrier(); }

__when(__OPENCL_C_VERSION__ >= 200)
void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    atomic_work_item_fence(flags, memory_order_acq_rel, scope);
    __ir_barrier();
}

// The specification confines these to the group, but older programs order atomics between
// groups with them.
__for(FENCE, mem_fence, read_mem_fence, write_mem_fence)
void FENCE(cl_mem_fence_flags flags) {
    if (flags & CLK_GLOBAL_MEM_FENCE) __ir_fence();
}

__when(__OPENCL_C_VERSION__ >= 200)
void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    bool beyond_group = scope == memory_scope_device || scope == memory_scope_all_devices;
    if (beyond_group && order != memory_order_relaxed && flags != CLK_LOCAL_MEM_FENCE) __ir_fence();
}

bool __is_local(const void *p) {
    return (size_t)p - __ir_local_start() < __ir_private_start() - __ir_local_start();
}

bool __is_private(const void *p) {
    return (size_t)p - __ir_private_start() < __ir_private_end() - __ir_private_start();
}

bool __is_global(const void *p) {
    return (size_t)p - __ir_local_start() >= __ir_private_end() - __ir_local_start();
}

__when(__OPENCL_C_VERSION__ >= 200)
cl_mem_fence_flags get_fence(const void *p) {
    return __is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

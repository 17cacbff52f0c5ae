// Sums each group's values: within each sub-group, then the sub-groups' sums in the first.
//! small n=128*K
//! large n=16*M
//! in values = float(n) random(0, 1)
//! out sums = float(n/256)
//! run reduce(values, sums) global(n) local(256)
//! tolerance 0.00001
//! options -cl-std=CL3.0

__attribute__((intel_reqd_sub_group_size(16)))
kernel void reduce(global const float *values, global float *sums) {
    local float partial[16];
    float sum = sub_group_reduce_add(values[get_global_id(0)]);
    if (get_sub_group_local_id() == 0) partial[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_id() == 0) {
        uint lane = get_sub_group_local_id();
        sum = sub_group_reduce_add(lane < get_num_sub_groups() ? partial[lane] : 0.0f);
        if (lane == 0) sums[get_group_id(0)] = sum;
    }
}

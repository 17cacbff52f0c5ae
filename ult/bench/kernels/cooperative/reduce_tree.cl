// A sum for each group, by halving in local memory.
//! small n=128*K
//! large n=12*M
//! in values = float(n) random(0, 1)
//! out sums = float(n/256)
//! run reduce(values, sums, local(4*256), uint(n)) global(n) local(256)
//! tolerance 0.00001

__kernel void reduce(__global const float *values, __global float *sums, __local float *scratch,
                     uint n)
{
    uint lid = get_local_id(0), i = get_global_id(0);
    scratch[lid] = i < n ? values[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint half_size = get_local_size(0) >> 1; half_size > 0; half_size >>= 1) {
        if (lid < half_size)
            scratch[lid] += scratch[lid + half_size];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        sums[get_group_id(0)] = scratch[0];
}

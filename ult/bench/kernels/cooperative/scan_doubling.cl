// An inclusive prefix sum within each group, doubling the distance at every step.
//! small n=64*K
//! large n=5*M
//! in values = int(n) random(0, 100)
//! out sums = int(n)
//! run scan(values, sums, local(4*256)) global(n) local(256)

__kernel void scan(__global const int *values, __global int *sums, __local int *scratch)
{
    int lid = get_local_id(0);
    scratch[lid] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < get_local_size(0); distance <<= 1) {
        int earlier = lid >= distance ? scratch[lid - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        scratch[lid] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    sums[get_global_id(0)] = scratch[lid];
}

// A histogram of bytes: local bins for each group, merged with global atomics.
//! small n=256*K
//! large n=8*M
//! in bytes = uchar(n) bits()
//! inout bins = uint(256)
//! run histogram(bytes, uint(n), bins) global(64*256) local(256)

__kernel void histogram(__global const uchar *bytes, uint n, __global uint *bins)
{
    __local uint mine[256];
    mine[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&mine[bytes[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[get_local_id(0)], mine[get_local_id(0)]);
}

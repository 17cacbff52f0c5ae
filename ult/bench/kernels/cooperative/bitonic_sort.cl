// Sorts each run of 256 keys in local memory.
//! small n=16*K
//! large n=512*K
//! in keys = uint(n) bits()
//! out sorted = uint(n)
//! run sort_runs(keys, sorted, local(4*256)) global(n) local(256)

__kernel void sort_runs(__global const uint *keys, __global uint *sorted, __local uint *run)
{
    const uint lid = get_local_id(0), size = get_local_size(0);
    run[lid] = keys[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint length = 2; length <= size; length <<= 1) {
        for (uint gap = length >> 1; gap > 0; gap >>= 1) {
            uint partner = lid ^ gap;
            if (partner > lid) {
                uint a = run[lid], b = run[partner];
                bool ascending = (lid & length) == 0;
                if ((a > b) == ascending) {
                    run[lid] = b;
                    run[partner] = a;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    sorted[get_global_id(0)] = run[lid];
}

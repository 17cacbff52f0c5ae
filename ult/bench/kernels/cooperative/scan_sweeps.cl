// An exclusive prefix sum of 512 values a group, with an up-sweep and a down-sweep.
//! small n=64*K
//! large n=5*M
//! in values = uint(n) random(0, 100)
//! out sums = uint(n)
//! out totals = uint(n/512)
//! run scan(values, sums, totals) global(n/2) local(256)

#define COUNT 512

__kernel void scan(__global const uint *values, __global uint *sums, __global uint *totals)
{
    __local uint tree[COUNT];
    const uint lid = get_local_id(0), base = get_group_id(0) * COUNT;
    tree[2 * lid] = values[base + 2 * lid];
    tree[2 * lid + 1] = values[base + 2 * lid + 1];

    uint span = 1;
    for (uint active = COUNT / 2; active > 0; active /= 2, span *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active)
            tree[span * (2 * lid + 2) - 1] += tree[span * (2 * lid + 1) - 1];
    }
    if (lid == 0) {
        totals[get_group_id(0)] = tree[COUNT - 1];
        tree[COUNT - 1] = 0;
    }
    for (uint active = 1; active < COUNT; active *= 2) {
        span /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active) {
            uint left = span * (2 * lid + 1) - 1, right = left + span;
            uint carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[base + 2 * lid] = tree[2 * lid];
    sums[base + 2 * lid + 1] = tree[2 * lid + 1];
}

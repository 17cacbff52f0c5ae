// The running sums within each group, from scans of sub-groups and a scan of their totals.
//! small n=64*K
//! large n=8*M
//! in values = int(n) random(0, 1000)
//! out sums = int(n)
//! run scan(values, sums) global(n) local(256)
//! options -cl-std=CL3.0

__attribute__((intel_reqd_sub_group_size(16)))
kernel void scan(global const int *values, global int *sums) {
    local int totals[16];
    uint lane = get_sub_group_local_id(), warp = get_sub_group_id();
    int sum = sub_group_scan_inclusive_add(values[get_global_id(0)]);
    if (lane == get_sub_group_size() - 1) totals[warp] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (warp == 0) totals[lane] = sub_group_scan_exclusive_add(totals[lane]);
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[get_global_id(0)] = sum + totals[warp];
}

// Keeps the positive values of each group, in order, with the work-group functions.
//! small n=64*K
//! large n=4*M
//! in values = int(n) random(-1000, 1000)
//! out kept = int(n)
//! out counts = int(n/256)
//! run compact(values, kept, counts) global(n) local(256)
//! options -cl-std=CL3.0

kernel void compact(global const int *values, global int *kept, global int *counts) {
    int value = values[get_global_id(0)], keeps = value > 0;
    int place = work_group_scan_exclusive_add(keeps), total = work_group_reduce_add(keeps);
    if (keeps) kept[get_group_id(0) * get_local_size(0) + place] = value;
    if (get_local_id(0) == 0) counts[get_group_id(0)] = total;
}

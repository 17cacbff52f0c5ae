// Keeps the positive values of each chunk, in order. A ballot gives each item its place.
//! small n=64*K
//! large n=8*M
//! let chunk=1024
//! in values = int(n) random(-1000, 1000)
//! out kept = int(n)
//! out counts = int(n/chunk)
//! run filter(values, kept, counts, int(chunk)) global(n/chunk*16) local(64)
//! options -cl-std=CL3.0

__attribute__((intel_reqd_sub_group_size(16)))
kernel void filter(global const int *values, global int *kept, global int *counts, int chunk) {
    int own = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    int lane = get_sub_group_local_id(), count = 0;
    for (int i = 0; i < chunk; i += 16) {
        int value = values[own * chunk + i + lane];
        uint votes = sub_group_ballot(value > 0).x;
        if (value > 0) kept[own * chunk + count + popcount(votes & ((1u << lane) - 1))] = value;
        count += popcount(votes);
    }
    if (lane == 0) counts[own] = count;
}

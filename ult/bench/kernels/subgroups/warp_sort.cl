// Sorts each run of 32 keys with a bitonic network of shuffles, as code ported from CUDA does.
//! small n=64*K
//! large n=4*M
//! in keys = uint(n) bits()
//! out sorted = uint(n)
//! run sort(keys, sorted) global(n) local(128)
//! options -cl-std=CL3.0

__attribute__((intel_reqd_sub_group_size(32)))
kernel void sort(global const uint *keys, global uint *sorted) {
    uint key = keys[get_global_id(0)], lane = get_sub_group_local_id();
    for (uint size = 2; size <= 32; size <<= 1) {
        for (uint distance = size >> 1; distance > 0; distance >>= 1) {
            uint other = sub_group_shuffle_xor(key, distance);
            bool keeps_lesser = ((lane & size) == 0) == ((lane & distance) == 0);
            key = keeps_lesser ? min(key, other) : max(key, other);
        }
    }
    sorted[get_global_id(0)] = key;
}

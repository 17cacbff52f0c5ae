// Appends the values that pass a test, taking places from one counter. Their order is free.
//! small n=64*K
//! large n=4*M
//! in values = int(n) random(0, 1000)
//! in kept = int(n)
//! inout count = int(1)
//! run filter(values, kept, count, int(n)) global(n) local(256)

kernel void filter(global const int *values, global int *kept, global int *count, int n) {
    int i = get_global_id(0);
    if (i < n && values[i] < 400) kept[atomic_inc(count)] = values[i];
}

// Counts the values above a threshold and finds their range, all on three global words.
//! small n=64*K
//! large n=1*M
//! in values = int(n) random(-1000000, 1000000)
//! inout summary = int(3)
//! run summarise(values, int(n), int(-250000), summary) global(n) local(128)

__kernel void summarise(__global const int *values, int n, int threshold,
                        volatile __global int *summary)
{
    int i = get_global_id(0);
    if (i < n && values[i] > threshold) {
        atomic_inc(&summary[0]);
        atomic_min(&summary[1], values[i]);
        atomic_max(&summary[2], values[i]);
    }
}

// A dot product whose groups add their sums with a compare-and-swap loop.
//! small n=64*K
//! large n=4*M
//! in x = float(n) random(0, 1)
//! in y = float(n) random(0, 1)
//! inout total = float(1)
//! run dot_product(x, y, total, local(1024), int(n)) global(n) local(256)
//! tolerance 0.001

inline void add_float(volatile __global float *p, float v) {
    float old, sum;
    do { old = *p; sum = old + v; }
    while (atomic_cmpxchg((volatile __global int *)p, as_int(old), as_int(sum)) != as_int(old));
}
__kernel void dot_product(__global const float *x, __global const float *y, __global float *total, __local float *s, int n) {
    int g = get_global_id(0), l = get_local_id(0);
    s[l] = g < n ? x[g] * y[g] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 1; step < get_local_size(0); step *= 2) {
        if (l % (2 * step) == 0) s[l] += s[l + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0) add_float(total, s[0]);
}

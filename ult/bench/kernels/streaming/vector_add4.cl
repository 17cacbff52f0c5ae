// Adds two arrays, four floats at a time.
//! small n=64*K
//! large n=4*M
//! in a = float(n) random(-1, 1)
//! in b = float(n) random(-1, 1)
//! out c = float(n)
//! run add(a, b, c) global(n/4)

kernel void add(global const float4 *a, global const float4 *b, global float4 *c) {
    size_t i = get_global_id(0);
    c[i] = a[i] + b[i];
}

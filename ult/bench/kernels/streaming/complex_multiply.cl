// The element-wise product of two arrays of interleaved complex numbers.
//! small n=40000
//! large n=2400000
//! in a = float(n, 2) random(-1, 1)
//! in b = float(n, 2) random(-1, 1)
//! out c = float(n, 2)
//! run complex_multiply(a, b, c) global(n)
//! tolerance 0.00001
//! flops 6*n

kernel void complex_multiply(global const float2 *a, global const float2 *b, global float2 *c)
{
    size_t i = get_global_id(0);
    float2 p = a[i], q = b[i];
    c[i] = (float2)(p.x * q.x - p.y * q.y, p.x * q.y + p.y * q.x);
}

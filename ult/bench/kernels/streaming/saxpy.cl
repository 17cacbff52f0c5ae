// y = a * x + y, in place.
//! small n=64*K
//! large n=8*M
//! in x = float(n) random(-1, 1)
//! inout y = float(n) random(-1, 1)
//! run saxpy(x, y, float(2.5), int(n)) global(n) local(256)
//! tolerance 0.00001
//! flops 2*n

__kernel void saxpy(__global const float *x, __global float *y, float a, int n)
{
    int i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i];
}

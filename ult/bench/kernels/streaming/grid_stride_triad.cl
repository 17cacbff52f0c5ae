// a = b + s * c in double, with a fixed grid whose items stride through the arrays.
//! small n=40000
//! large n=2500000
//! in b = double(n) random(-1, 1)
//! in c = double(n) random(-1, 1)
//! out a = double(n)
//! run triad(a, b, c, double(3), uint(n)) global(8192) local(128)
//! tolerance 0.000000000001
//! flops 2*n

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void triad(__global double *a, __global const double *b, __global const double *c,
                    double s, uint n)
{
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        a[i] = b[i] + s * c[i];
}

// A symmetric rank-k update, with the row in dimension 0 and the sum kept in memory.
//! small n=128
//! large n=512
//! in a = float(n, n) random(-1, 1)
//! inout c = float(n, n) random(-1, 1)
//! run syrk(a, c, float(1.5), float(0.5), int(n)) global(n, n) local(32, 8)
//! tolerance 0.0001
//! flops 3*n*n*n

__kernel void syrk(__global float *a, __global float *c, float alpha, float beta, int n) {
    int i = get_global_id(0), j = get_global_id(1);
    if (i < n && j < n) {
        c[i * n + j] *= beta;
        for (int k = 0; k < n; k++)
            c[i * n + j] += alpha * a[i * n + k] * a[j * n + k];
    }
}

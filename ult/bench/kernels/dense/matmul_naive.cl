// A matrix product with an item for each element of the result.
//! small n=160
//! large n=640
//! in a = float(n, n) random(-1, 1)
//! in b = float(n, n) random(-1, 1)
//! out c = float(n, n)
//! run matmul(a, b, c, int(n)) global(n, n)
//! tolerance 0.0001
//! flops 2*n*n*n

__kernel void matmul(__global const float *a, __global const float *b, __global float *c, int n)
{
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

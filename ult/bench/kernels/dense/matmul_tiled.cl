// A matrix product through 16x16 tiles in local memory.
//! small n=160
//! large n=640
//! in a = float(n, n) random(-1, 1)
//! in b = float(n, n) random(-1, 1)
//! out c = float(n, n)
//! run matmul(a, b, c, int(n)) global(n, n) local(16, 16)
//! tolerance 0.0001
//! flops 2*n*n*n

#define TILE 16

__kernel void matmul(__global const float *a, __global const float *b, __global float *c, int n)
{
    __local float a_tile[TILE][TILE];
    __local float b_tile[TILE][TILE];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int col = get_global_id(0), row = get_global_id(1);

    float sum = 0.0f;
    for (int base = 0; base < n; base += TILE) {
        a_tile[ty][tx] = a[row * n + base + tx];
        b_tile[ty][tx] = b[(base + ty) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[ty][k] * b_tile[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}

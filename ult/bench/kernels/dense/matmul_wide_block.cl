// A tiled matrix product with an 8x8 block in each item, and tiles fetched as float4.
//! small n=256
//! large n=1024
//! in a = float(n, n) random(-1, 1)
//! in b = float(n, n) random(-1, 1)
//! out c = float(n, n)
//! run matmul(a, b, c, int(n)) global(n/8, n/8) local(16, 16)
//! tolerance 0.0001
//! flops 2*n*n*n

#define SIDE 128
#define DEPTH 8

__kernel void matmul(const __global float4 *a, const __global float4 *b, __global float *c, const int n) {
    __local float a_tile[DEPTH][SIDE], b_tile[DEPTH][SIDE];
    const int tx = get_local_id(0), ty = get_local_id(1), tid = ty * 16 + tx;
    const int x0 = get_group_id(0) * SIDE, y0 = get_group_id(1) * SIDE;
    float acc[8][8] = {{0.0f}};
    for (int t = 0; t < n / DEPTH; t++) {
        int row = tid / (SIDE / 4), col = tid % (SIDE / 4);
        vstore4(a[(t * DEPTH + row) * (n / 4) + x0 / 4 + col], col, a_tile[row]);
        vstore4(b[(t * DEPTH + row) * (n / 4) + y0 / 4 + col], col, b_tile[row]);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < DEPTH; k++)
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++)
                    acc[i][j] += a_tile[k][tx + 16 * i] * b_tile[k][ty + 16 * j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++)
            c[(y0 + ty + 16 * j) * n + x0 + tx + 16 * i] = acc[i][j];
}

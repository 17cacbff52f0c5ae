// A matrix product in halves, with tiles in local memory and four outputs to an item.
//! small n=256
//! large n=768
//! in a = half(n, n) random(-1, 1)
//! in b = half(n, n) random(-1, 1)
//! out c = half(n, n)
//! run gemm(a, b, c, int(n)) global(n, n/4) local(32, 8)
//! tolerance 0.02
//! flops 2*n*n*n

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define TILE 32
#define ROWS 4

kernel void gemm(global const half *a, global const half *b, global half *c, int n) {
    local half a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1) * ROWS;
    const int col = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
    half sum[ROWS] = {0};
    for (int start = 0; start < n; start += TILE) {
        for (int r = 0; r < ROWS; r++) {
            a_tile[y + r][x] = a[(row + r) * n + start + x];
            b_tile[y + r][x] = b[(start + y + r) * n + col];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            for (int r = 0; r < ROWS; r++) sum[r] += a_tile[y + r][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int r = 0; r < ROWS; r++) c[(row + r) * n + col] = sum[r];
}

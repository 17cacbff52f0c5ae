// A tiled matrix product in which each item keeps a 4x4 block of the result in registers.
//! small n=192
//! large n=768
//! in a = float(n, n) random(-1, 1)
//! in b = float(n, n) random(-1, 1)
//! out c = float(n, n)
//! run matmul(a, b, c, int(n)) global(n/4, n/4) local(16, 16)
//! tolerance 0.0001
//! flops 2*n*n*n

#define GROUP 16
#define WORK 4
#define BLOCK (GROUP * WORK)
#define DEPTH 16

__kernel __attribute__((reqd_work_group_size(GROUP, GROUP, 1)))
void matmul(__global const float *restrict a, __global const float *restrict b,
            __global float *restrict c, const int n)
{
    __local float a_tile[DEPTH][BLOCK + 1];
    __local float b_tile[DEPTH][BLOCK];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int col0 = get_group_id(0) * BLOCK, row0 = get_group_id(1) * BLOCK;

    float acc[WORK][WORK] = {{0.0f}};
    for (int base = 0; base < n; base += DEPTH) {
#pragma unroll
        for (int w = 0; w < WORK; w++) {
            a_tile[tx][ty + w * GROUP] = a[(row0 + ty + w * GROUP) * n + base + tx];
            b_tile[ty][tx + w * GROUP] = b[(base + ty) * n + col0 + tx + w * GROUP];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < DEPTH; k++) {
            float b_row[WORK];
#pragma unroll
            for (int j = 0; j < WORK; j++)
                b_row[j] = b_tile[k][tx + j * GROUP];
#pragma unroll
            for (int i = 0; i < WORK; i++) {
                float a_value = a_tile[k][ty + i * GROUP];
#pragma unroll
                for (int j = 0; j < WORK; j++)
                    acc[i][j] = mad(a_value, b_row[j], acc[i][j]);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < WORK; i++)
        for (int j = 0; j < WORK; j++)
            c[(row0 + ty + i * GROUP) * n + col0 + tx + j * GROUP] = acc[i][j];
}

// A matrix product without local memory. A sub-group holds 8 rows by 16 columns of the result, and
// its items pass each other the elements of the left matrix.
//! small n=128
//! large n=768
//! in a = float(n, n) random(-1, 1)
//! in b = float(n, n) random(-1, 1)
//! out c = float(n, n)
//! run matmul(a, b, c, int(n)) global(n, n/8) local(16, 4)
//! tolerance 0.0001
//! flops 2*n*n*n
//! options -cl-std=CL3.0

#define ROWS 8

__attribute__((intel_reqd_sub_group_size(16)))
kernel void matmul(global const float *a, global const float *b, global float *c, int n) {
    int column = get_global_id(0), row = get_global_id(1) * ROWS, lane = get_sub_group_local_id();
    float sums[ROWS] = {0};
    for (int k = 0; k < n; k += 16) {
        float left[ROWS];
        for (int r = 0; r < ROWS; r++) left[r] = a[(row + r) * n + k + lane];
#pragma unroll
        for (int j = 0; j < 16; j++) {
            float right = b[(k + j) * n + column];
            for (int r = 0; r < ROWS; r++) sums[r] = mad(sub_group_broadcast(left[r], j), right, sums[r]);
        }
    }
    for (int r = 0; r < ROWS; r++) c[(row + r) * n + column] = sums[r];
}

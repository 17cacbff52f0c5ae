// Each item computes eight columns of four rows with vectors.
//! small n=192
//! large n=768
//! in a = float(n, n) random(-1, 1)
//! in b = float(n, n) random(-1, 1)
//! out c = float(n, n)
//! run product(a, b, c, int(n)) global(n/8, n/4) local(8, 8)
//! tolerance 0.0001
//! flops 2*n*n*n

kernel void product(global const float *a, global const float *b, global float *c, int n) {
    int col = get_global_id(0), row = get_global_id(1) * 4;
    float8 sum[4] = {0, 0, 0, 0};
    for (int k = 0; k < n; k++) {
        float8 v = vload8(col, b + k * n);
        for (int r = 0; r < 4; r++) sum[r] = mad((float8)a[(row + r) * n + k], v, sum[r]);
    }
    for (int r = 0; r < 4; r++) vstore8(sum[r], col, c + (row + r) * n);
}

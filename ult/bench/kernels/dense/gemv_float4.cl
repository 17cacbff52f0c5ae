// A matrix-vector product in which each item walks its row with dot products of four.
//! small n=448
//! large n=3072
//! in a = float(n, n) random(-1, 1)
//! in x = float(n) random(-1, 1)
//! out y = float(n)
//! run gemv(a, x, y, int(n/4)) global(n)
//! tolerance 0.0001

kernel void gemv(global const float4 *a, global const float4 *x, global float *y, int w) {
    int row = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < w; i++) sum += dot(a[row * w + i], x[i]);
    y[row] = sum;
}

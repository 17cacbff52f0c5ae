// A matrix-vector product in which each item walks along its own row.
//! small rows=512 cols=400
//! large rows=4096 cols=3000
//! in a = float(rows, cols) random(-1, 1)
//! in x = float(cols) random(-1, 1)
//! out y = float(rows)
//! run gemv(a, x, y, int(rows), int(cols)) global(rows) local(64)
//! tolerance 0.0001
//! flops 2*rows*cols

__kernel void gemv(__global const float *a, __global const float *x, __global float *y,
                   int rows, int cols)
{
    int row = get_global_id(0);
    if (row < rows) {
        float sum = 0.0f;
        for (int j = 0; j < cols; j++)
            sum += a[row * cols + j] * x[j];
        y[row] = sum;
    }
}

// A sparse product in ELLPACK form, where a negative column marks padding.
//! small n=8000
//! large n=400000
//! let width=16
//! in columns = int(width, n) random(-n/8, n)
//! in values = float(width, n) random(-1, 1)
//! in x = float(n) random(-1, 1)
//! out y = float(n)
//! run spmv(columns, values, x, y, int(n), int(width)) global(n)
//! tolerance 0.00001
//! flops 2*width*n

__kernel void spmv(__global const int *columns, __global const float *values,
                   __global const float *x, __global float *y, int n, int width)
{
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int k = 0; k < width; k++) {
        int column = columns[k * n + row];
        if (column >= 0)
            sum += values[k * n + row] * x[column];
    }
    y[row] = sum;
}

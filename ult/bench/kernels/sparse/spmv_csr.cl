// A sparse matrix-vector product over compressed rows of 5 to 19 entries.
//! small n=8000
//! large n=500000
//! in starts = int(n+1) ramp(12, 8)
//! in columns = int(12*n+8) ramp(1/12, 2000)
//! in values = float(12*n+8) random(-1, 1)
//! in x = float(n+2002) random(-1, 1)
//! out y = float(n)
//! run spmv(starts, columns, values, x, y, int(n)) global(n) local(128)
//! tolerance 0.00001
//! flops 24*n

__kernel void spmv(__global const int *starts, __global const int *columns,
                   __global const float *values, __global const float *x, __global float *y, int n)
{
    int row = get_global_id(0);
    if (row >= n)
        return;
    float sum = 0.0f;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}

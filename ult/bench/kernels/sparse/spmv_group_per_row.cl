// A sparse product in double, with 32 items sharing each row.
//! small n=2000
//! large n=60000
//! in starts = int(n+1) ramp(80, 40)
//! in columns = int(80*n+40) ramp(1/80, 3000)
//! in values = double(80*n+40) random(-1, 1)
//! in x = double(n+3002) random(-1, 1)
//! out y = double(n)
//! run spmv(starts, columns, values, x, y, int(n)) global(32*n) local(128)
//! tolerance 0.0000000001

__kernel void spmv(__global const int *starts, __global const int *columns, __global const double *values,
                   __global const double *x, __global double *y, int n) {
    __local double partial[128];
    int t = get_local_id(0), lane = t & 31, row = get_group_id(0) * 4 + t / 32;
    double sum = 0.0;
    if (row < n)
        for (int k = starts[row] + lane; k < starts[row + 1]; k += 32)
            sum += values[k] * x[columns[k]];
    partial[t] = sum;
    for (int step = 16; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < step) partial[t] += partial[t + step];
    }
    if (lane == 0 && row < n) y[row] = partial[t];
}

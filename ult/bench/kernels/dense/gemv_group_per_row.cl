// A matrix-vector product in which a group shares a row and then adds up its partial sums.
//! small rows=256 cols=1000
//! large rows=4096 cols=3000
//! in a = float(rows, cols) random(-1, 1)
//! in x = float(cols) random(-1, 1)
//! out y = float(rows)
//! run gemv(a, x, y, local(4*64), uint(cols)) global(64*rows) local(64)
//! tolerance 0.0001
//! flops 2*rows*cols

__kernel void gemv(__global const float *a, __global const float *x, __global float *y,
                   __local float *partial, uint cols)
{
    const uint lid = get_local_id(0);
    __global const float *row = a + get_group_id(0) * cols;
    float sum = 0.0f;
    for (uint j = lid; j < cols; j += get_local_size(0))
        sum += row[j] * x[j];
    partial[lid] = sum;
    for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < stride)
            partial[lid] += partial[lid + stride];
    }
    if (lid == 0)
        y[get_group_id(0)] = partial[0];
}

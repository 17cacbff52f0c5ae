// A matrix-vector product on blocks of 32 four-bit weights, each with a half-precision scale.
//! small rows=256 cols=2048
//! large rows=4096 cols=4096
//! in nibbles = uchar(rows, cols/2) bits()
//! in scales = half(rows, cols/32) random(0.01, 0.1)
//! in x = float(cols) random(-1, 1)
//! out y = float(rows)
//! run gemv(nibbles, scales, x, y, int(cols/32)) global(32*rows) local(32)
//! tolerance 0.0001
//! flops 2*rows*cols

#define GROUP 32

__kernel void gemv(__global const uchar *nibbles, __global const half *scales,
                   __global const float *x, __global float *y, int blocks)
{
    __local float partial[GROUP];
    const int row = get_group_id(0), lid = get_local_id(0);
    float sum = 0.0f;
    for (int block = lid; block < blocks; block += GROUP) {
        __global const uchar *q = nibbles + (row * blocks + block) * 16;
        __global const float *v = x + block * 32;
        float unscaled = 0.0f;
        for (int j = 0; j < 16; j++)
            unscaled += ((q[j] & 15) - 8) * v[j] + ((q[j] >> 4) - 8) * v[j + 16];
        sum += unscaled * vload_half(row * blocks + block, scales);
    }
    partial[lid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = GROUP / 2; s > 0; s >>= 1) {
        if (lid < s)
            partial[lid] += partial[lid + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        y[row] = partial[0];
}

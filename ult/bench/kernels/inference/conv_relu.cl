// A padded 3x3 convolution layer with bias and ReLU, an item for each output value.
//! small side=28 inputs=16 outputs=16
//! large side=112 inputs=32 outputs=16
//! in src = float(inputs, side, side) random(-1, 1)
//! in weights = float(outputs, inputs, 9) random(-1, 1)
//! in bias = float(outputs) random(-1, 1)
//! out dst = float(outputs, side, side)
//! run conv(src, weights, bias, dst, int(inputs), int(side)) global(side, side, outputs)
//! tolerance 0.0001
//! flops 18*inputs*outputs*side*side

__kernel void conv(__global const float *src, __global const float *weights,
                   __global const float *bias, __global float *dst, int inputs, int side)
{
    int x = get_global_id(0), y = get_global_id(1), o = get_global_id(2);
    float sum = bias[o];
    for (int c = 0; c < inputs; c++) {
        for (int ky = 0; ky < 3; ky++) {
            for (int kx = 0; kx < 3; kx++) {
                int sx = x + kx - 1, sy = y + ky - 1;
                if (sx >= 0 && sx < side && sy >= 0 && sy < side)
                    sum += src[(c * side + sy) * side + sx] * weights[((o * inputs + c) * 3 + ky) * 3 + kx];
            }
        }
    }
    dst[(o * side + y) * side + x] = fmax(sum, 0.0f);
}

// A padded 3x3 depthwise convolution in halves, with hard swish.
//! small size=56 channels=32
//! large size=224 channels=128
//! in src = half(channels, size, size) random(-2, 2)
//! in weights = half(channels, 9) random(-1, 1)
//! out dst = half(channels, size, size)
//! run depthwise(src, weights, dst, int(size)) global(size, size, channels)
//! tolerance 0.005

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void depthwise(global const half *src, global const half *weights, global half *dst, int size) {
    const int x = get_global_id(0), y = get_global_id(1), channel = get_global_id(2);
    half sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            bool inside = x + dx >= 0 && x + dx < size && y + dy >= 0 && y + dy < size;
            half value = inside ? src[(channel * size + y + dy) * size + x + dx] : 0.0h;
            sum = fma(value, weights[channel * 9 + dy * 3 + dx + 4], sum);
        }
    dst[(channel * size + y) * size + x] = sum * clamp(sum + 3.0h, 0.0h, 6.0h) / 6.0h;
}

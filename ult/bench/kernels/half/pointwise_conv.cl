// A 1x1 convolution with a clamped ReLU, on slices of four channels, as mobile GPUs run it.
//! small pixels=28*28 slices=16
//! large pixels=112*112 slices=32
//! in src = half(slices, pixels, 4) random(0, 1)
//! in weights = half(slices, slices, 16) random(-0.2, 0.2)
//! in bias = half(slices, 4) random(0, 1)
//! out dst = half(slices, pixels, 4)
//! run conv(src, weights, bias, dst, int(pixels), int(slices)) global(pixels, slices) local(64, 1)
//! tolerance 0.01
//! flops 32*pixels*slices*slices

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void conv(global const half4 *src, global const half4 *weights, global const half4 *bias,
                 global half4 *dst, int pixels, int slices) {
    const int p = get_global_id(0), out = get_global_id(1);
    if (p >= pixels) return;
    global const half4 *w = weights + out * slices * 4;
    half4 sum = bias[out];
    for (int s = 0; s < slices; s++, w += 4) {
        half4 v = src[s * pixels + p];
        sum = mad((half4)v.x, w[0], sum);
        sum = mad((half4)v.y, w[1], sum);
        sum = mad((half4)v.z, w[2], sum);
        sum = mad((half4)v.w, w[3], sum);
    }
    dst[out * pixels + p] = clamp(sum, (half4)0.0h, (half4)6.0h);
}

// RMS normalisation of halves, with a group for each row and the sum in float.
//! small rows=32 cols=2048
//! large rows=4096 cols=2048
//! in src = half(rows, cols) random(-2, 2)
//! in gain = half(cols) random(0.5, 1.5)
//! out dst = half(rows, cols)
//! run rms_norm(src, gain, dst, int(cols/4)) global(rows*128) local(128)
//! tolerance 0.005

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void rms_norm(global const half4 *src, global const half4 *gain, global half4 *dst, int width) {
    local float sums[128];
    const int lid = get_local_id(0), size = get_local_size(0), base = get_group_id(0) * width;
    float own = 0.0f;
    for (int i = lid; i < width; i += size) {
        float4 v = convert_float4(src[base + i]);
        own += dot(v, v);
    }
    sums[lid] = own;
    for (int step = size / 2; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < step) sums[lid] += sums[lid + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    half scale = rsqrt(sums[0] / (4 * width) + 1e-5f);
    for (int i = lid; i < width; i += size) dst[base + i] = src[base + i] * scale * gain[i];
}

// Layer normalisation with a group for each row, and one reduction for both moments.
//! small rows=128 cols=768
//! large rows=8192 cols=768
//! in src = float(rows, cols) random(-2, 2)
//! in gain = float(cols) random(0.5, 1.5)
//! out dst = float(rows, cols)
//! run layer_norm(src, gain, dst, int(cols)) global(rows*256) local(256)
//! tolerance 0.0001

__kernel void layer_norm(__global const float *src, __global const float *gain, __global float *dst, int cols) {
    __local float2 moments[256];
    const int lid = get_local_id(0), size = get_local_size(0), base = get_group_id(0) * cols;
    float2 own = 0.0f;
    for (int i = lid; i < cols; i += size) own += (float2)(src[base + i], src[base + i] * src[base + i]);
    moments[lid] = own;
    for (int s = size / 2; s > 0; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < s) moments[lid] += moments[lid + s];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float mean = moments[0].x / cols, scale = rsqrt(moments[0].y / cols - mean * mean + 1e-5f);
    for (int i = lid; i < cols; i += size) dst[base + i] = (src[base + i] - mean) * scale * gain[i];
}

// A 3x3 maximum with a stride of two, where one id is taken apart into channel, row and column.
//! small side=56 channels=32
//! large side=224 channels=128
//! in src = float(channels, side, side) random(-1, 1)
//! out dst = float(channels, side/2, side/2)
//! run pool(src, dst, int(side), int(side/2), int(3), int(channels*side*side/4)) global(channels*side*side/4) local(128)

__kernel void pool(__global const float *src, __global float *dst, int side, int pooled, int window, int total) {
    for (int index = get_global_id(0); index < total; index += get_global_size(0)) {
        int px = index % pooled, py = index / pooled % pooled, channel = index / pooled / pooled;
        int x0 = max(2 * px - 1, 0), x1 = min(2 * px - 1 + window, side);
        int y0 = max(2 * py - 1, 0), y1 = min(2 * py - 1 + window, side);
        float top = -FLT_MAX;
        for (int y = y0; y < y1; y++)
            for (int x = x0; x < x1; x++)
                top = max(top, src[(channel * side + y) * side + x]);
        dst[index] = top;
    }
}

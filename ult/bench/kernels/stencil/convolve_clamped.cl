// A square convolution whose radius is an argument, with coordinates clamped to the edge.
//! small w=320 h=240
//! large w=2560 h=1440
//! in src = float(w, h) random(0, 1)
//! in taps = float(25) random(0, 0.08)
//! out dst = float(w, h)
//! run convolve(src, dst, taps, int(2), int(w), int(h)) global(w, h) local(16, 16)
//! tolerance 0.00001
//! flops 50*w*h

__kernel void convolve(__global const float *src, __global float *dst, __constant float *taps,
                       int radius, int w, int h)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h)
        return;
    float sum = 0.0f;
    int tap = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        int row = clamp(y + dy, 0, h - 1);
        for (int dx = -radius; dx <= radius; dx++)
            sum += taps[tap++] * src[row * w + clamp(x + dx, 0, w - 1)];
    }
    dst[y * w + x] = sum;
}

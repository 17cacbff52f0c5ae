// A matrix transpose with no tile.
//! small w=400 h=300
//! large w=3000 h=2048
//! in src = float(w, h) random(-1, 1)
//! out dst = float(w, h)
//! run transpose(src, dst, int(w), int(h)) global(w, h) local(16, 16)

__kernel void transpose(__global const float *src, __global float *dst, int w, int h) {
    unsigned int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h) dst[y + h * x] = src[x + w * y];
}

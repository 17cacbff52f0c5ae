// Converts video with subsampled chroma to packed three-byte pixels.
//! small w=480 h=320
//! large w=3840 h=2160
//! in luma = uchar(w, h) bits()
//! in chroma = uchar(w, h/2) bits()
//! out rgb = uchar(w, h, 3)
//! run to_rgb(luma, chroma, rgb, int(w)) global(w, h) local(16, 16)

__kernel void to_rgb(__global const uchar *luma, __global const uchar *chroma, __global uchar *rgb,
                     int w)
{
    int x = get_global_id(0), y = get_global_id(1);
    int pair = (y / 2) * w + (x & ~1);
    int c = 298 * (luma[y * w + x] - 16) + 128;
    int u = chroma[pair] - 128, v = chroma[pair + 1] - 128;
    __global uchar *pixel = rgb + 3 * (y * w + x);
    pixel[0] = clamp((c + 409 * v) >> 8, 0, 255);
    pixel[1] = clamp((c - 100 * u - 208 * v) >> 8, 0, 255);
    pixel[2] = clamp((c + 516 * u) >> 8, 0, 255);
}

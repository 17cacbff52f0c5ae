// Edge strength of an 8-bit grey picture.
//! small w=640 h=480
//! large w=4096 h=3072
//! in src = uchar(w, h) random(90, 150)
//! out dst = uchar(w, h)
//! run sobel(src, dst, int(w), int(h)) global(w, h) local(32, 8)

__kernel void sobel(__global const uchar *src, __global uchar *dst, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1)
        return;
    __global const uchar *p = src + mad24(y, w, x);
    int gx = p[-w + 1] + 2 * p[1] + p[w + 1] - p[-w - 1] - 2 * p[-1] - p[w - 1];
    int gy = p[w - 1] + 2 * p[w] + p[w + 1] - p[-w - 1] - 2 * p[-w] - p[-w + 1];
    dst[mad24(y, w, x)] = convert_uchar_sat(abs(gx) + abs(gy));
}

// A 5x5 minimum of bytes that skips what lies outside.
//! small w=512 h=256
//! large w=3840 h=2160
//! in src = uchar(w, h) bits()
//! out dst = uchar(w, h)
//! run erode(src, dst, int(w), int(h)) global(w, h) local(16, 16)

kernel void erode(global const uchar *src, global uchar *dst, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    uchar least = 255;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++) {
            int u = x + i, v = y + j;
            if (u >= 0 && u < w && v >= 0 && v < h) least = min(least, src[v * w + u]);
        }
    dst[y * w + x] = least;
}

// Bilinear scaling of a grey picture, without images.
//! small w=320 h=240
//! large w=2560 h=1440
//! in src = uchar(w, h) bits()
//! out dst = uchar(w*1.5, h*1.5)
//! run resize(src, dst, int(w), int(h), int(w*1.5), float(0.6666)) global(w*1.5, h*1.5)
//! tolerance 0.01

kernel void resize(global const uchar *src, global uchar *dst, int w, int h, int pitch, float scale) {
    int x = get_global_id(0), y = get_global_id(1);
    float u = x * scale, v = y * scale;
    int x0 = u, y0 = v, x1 = min(x0 + 1, w - 1), y1 = min(y0 + 1, h - 1);
    float top = mix((float)src[y0 * w + x0], (float)src[y0 * w + x1], u - x0), bottom = mix((float)src[y1 * w + x0], (float)src[y1 * w + x1], u - x0);
    dst[y * pitch + x] = convert_uchar_sat(mix(top, bottom, v - y0) + 0.5f);
}

// A first-order recursive filter, forwards and then backwards, an item for each row.
//! small w=400 h=256
//! large w=3000 h=2048
//! in src = float(w, h) random(0, 1)
//! out dst = float(w, h)
//! run smooth(src, dst, int(w), float(0.25)) global(h) local(32)
//! tolerance 0.0001

kernel void smooth(global const float *src, global float *dst, int w, float a) {
    src += get_global_id(0) * w;
    dst += get_global_id(0) * w;
    float y = src[0];
    for (int x = 0; x < w; x++) dst[x] = y = mix(y, src[x], a);
    for (int x = w - 1; x >= 0; x--) dst[x] = y = mix(y, dst[x], a);
}

// A 17-tap filter along the rows and then down the columns, mirrored at the edges.
//! small w=320 h=240
//! large w=3072 h=2048
//! in src = float(w, h) random(0, 1)
//! in taps = float(17) random(0, 0.1)
//! out mid = float(w, h)
//! out dst = float(w, h)
//! run pass(src, taps, mid, int(w), int(h), int(1), int(0)) global(w, h) local(16, 16)
//! run pass(mid, taps, dst, int(w), int(h), int(0), int(1)) global(w, h) local(16, 16)
//! tolerance 0.0001

int mirror(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }
kernel void pass(global const float *src, constant float *taps, global float *dst, int w, int h, int dx, int dy) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    float sum = 0;
    for (int k = -8; k <= 8; k++) sum += taps[k + 8] * src[mirror(y + k * dy, h) * w + mirror(x + k * dx, w)];
    dst[y * w + x] = sum;
}

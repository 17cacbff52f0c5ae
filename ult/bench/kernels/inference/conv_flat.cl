// A 3x3 convolution with channels first, from one flat id, on small maps.
//! small side=14 c=16
//! large side=28 c=64
//! in src = float(c, side, side) random(-1, 1)
//! in w = float(c, c, 9) random(-1, 1)
//! out dst = float(c, side, side)
//! run conv(src, w, dst, int(side), int(c)) global(c*side*side) local(64)
//! tolerance 0.001
//! flops 18*side*side*c*c

kernel void conv(global const float *src, global const float *w, global float *dst, int side, int c) {
    int id = get_global_id(0), x = id % side, y = id / side % side, o = id / (side * side);
    if (o >= c) return;
    float sum = 0;
    for (int k = 0; k < c; k++)
        for (int j = 0; j < 3; j++)
            for (int i = 0; i < 3; i++) {
                int u = x + i - 1, v = y + j - 1;
                if (u >= 0 && v >= 0 && u < side && v < side) sum += src[(k * side + v) * side + u] * w[(o * c + k) * 9 + j * 3 + i];
            }
    dst[id] = sum;
}

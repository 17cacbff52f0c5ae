// Unfolds 3x3 patches with padding, from one flat id.
//! small side=28 channels=16
//! large side=112 channels=64
//! in src = float(channels, side, side) random(-1, 1)
//! out dst = float(channels, side, side, 9)
//! run unfold(src, dst, int(side), int(3), int(1), int(channels*side*side)) global(channels*side*side) local(256)

kernel void unfold(global const float *src, global float *dst, int side, int k, int pad, int n) {
    int index = get_global_id(0);
    if (index >= n) return;
    int x = index % side, y = (index / side) % side, c = index / (side * side);
    global float *out = dst + (c * k * k * side + y) * side + x;
    for (int i = 0; i < k; i++)
        for (int j = 0; j < k; j++) {
            int v = y - pad + i, u = x - pad + j;
            *out = v >= 0 && u >= 0 && v < side && u < side ? src[(c * side + v) * side + u] : 0;
            out += side * side;
        }
}

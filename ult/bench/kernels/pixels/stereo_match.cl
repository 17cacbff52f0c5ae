// For each pixel, the disparity whose 5x5 window has the least absolute difference.
//! small w=160 h=64
//! large w=640 h=320
//! in left = uchar(w, h) bits()
//! in right = uchar(w, h) bits()
//! out disparity = uchar(w, h)
//! run match(left, right, disparity, int(w), int(h), int(16)) global(w, h) local(32, 4)

#define RADIUS 2

__kernel void match(__global const uchar *left, __global const uchar *right,
                    __global uchar *disparity, int w, int h, int range)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < range + RADIUS || x >= w - RADIUS || y < RADIUS || y >= h - RADIUS)
        return;
    uint best = UINT_MAX;
    int chosen = 0;
    for (int d = 0; d < range; d++) {
        uint cost = 0;
        for (int j = -RADIUS; j <= RADIUS; j++)
            for (int i = -RADIUS; i <= RADIUS; i++)
                cost += abs_diff(left[(y + j) * w + x + i], right[(y + j) * w + x + i - d]);
        if (cost < best) {
            best = cost;
            chosen = d;
        }
    }
    disparity[y * w + x] = chosen;
}

// A 3x3 median of 16-bit samples, by a partial sort of a private array.
//! small w=400 h=300
//! large w=2560 h=1600
//! in src = ushort(w, h) bits()
//! out dst = ushort(w, h)
//! run median(src, dst, int(w), int(h)) global(w, h)

__kernel void median(__global const ushort *src, __global ushort *dst, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    ushort window[9];
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
            window[3 * j + i] = src[min(max(y + j - 1, 0), h - 1) * w + min(max(x + i - 1, 0), w - 1)];
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            ushort low = min(window[i], window[j]);
            window[j] = max(window[i], window[j]);
            window[i] = low;
        }
    }
    dst[y * w + x] = window[4];
}

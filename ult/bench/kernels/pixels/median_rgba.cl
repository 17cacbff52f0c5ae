// A 3x3 median of each channel, by a network of exchanges.
//! small w=320 h=240
//! large w=1920 h=1080
//! in src = uchar(w, h, 4) bits()
//! out dst = uchar(w, h, 4)
//! run median(src, dst, int(w), int(h)) global(w, h) local(16, 8)

#define ORDER(a, b) { uchar4 t = min(p[a], p[b]); p[b] = max(p[a], p[b]); p[a] = t; }
kernel void median(global const uchar4 *src, global uchar4 *dst, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    uchar4 p[9];
    for (int k = 0; k < 9; k++) p[k] = src[clamp(y + k / 3 - 1, 0, h - 1) * w + clamp(x + k % 3 - 1, 0, w - 1)];
    ORDER(1, 2) ORDER(4, 5) ORDER(7, 8) ORDER(0, 1) ORDER(3, 4) ORDER(6, 7) ORDER(1, 2) ORDER(4, 5) ORDER(7, 8)
    ORDER(0, 3) ORDER(5, 8) ORDER(4, 7) ORDER(3, 6) ORDER(1, 4) ORDER(2, 5) ORDER(4, 7) ORDER(4, 2) ORDER(6, 4) ORDER(4, 2)
    dst[y * w + x] = p[4];
}

// A 3x3 Gaussian on packed RGB bytes, one channel after another.
//! small w=320 h=240
//! large w=1920 h=1080
//! in src = uchar(w, h, 3) bits()
//! out dst = uchar(w, h, 3)
//! run blur(src, dst, int(w), int(h)) global(w, h) local(16, 16)

constant int weight[9] = {1, 2, 1, 2, 4, 2, 1, 2, 1};
kernel void blur(global const uchar *src, global uchar *dst, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
    for (int c = 0; c < 3; c++) {
        int sum = 0;
        for (int j = -1; j <= 1; j++) for (int i = -1; i <= 1; i++) sum += weight[3 * j + i + 4] * src[((y + j) * w + x + i) * 3 + c];
        dst[(y * w + x) * 3 + c] = sum >> 4;
    }
}

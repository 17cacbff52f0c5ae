// Sums interpolated samples of 64 projections.
//! small n=64
//! large n=512
//! in sino = float(64, 2*n+4) random(0, 1)
//! in angle = float(64, 2) random(-0.7, 0.7)
//! out image = float(n, n)
//! run project(sino, angle, image, int(n)) global(n, n) local(16, 16)
//! tolerance 0.001

kernel void project(global const float *sino, constant float2 *angle, global float *image, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int a = 0; a < 64; a++) {
        float t = (x - n / 2) * angle[a].x + (y - n / 2) * angle[a].y + n;
        int i = floor(t);
        global const float *row = sino + a * (2 * n + 4);
        sum += mix(row[i], row[i + 1], t - i);
    }
    image[y * n + x] = sum;
}

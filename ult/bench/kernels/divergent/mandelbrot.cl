// The escape-time fractal. Points on the boundary are chaotic, hence the wide tolerance.
//! small w=256 h=192
//! large w=1024 h=768
//! out counts = int(w, h)
//! run mandelbrot(counts, int(w), float(3/w), int(256)) global(w, h)
//! tolerance 0.2

__kernel void mandelbrot(__global int *counts, int w, float step, int limit)
{
    int px = get_global_id(0), py = get_global_id(1);
    float cx = -2.125f + px * step, cy = -1.125f + py * step;
    float x = 0.0f, y = 0.0f;
    int count = 0;
    while (count < limit && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        count++;
    }
    counts[py * w + px] = count;
}

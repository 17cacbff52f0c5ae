// A five-point relaxation step that copies the border.
//! small w=400 h=300
//! large w=3000 h=2400
//! in src = float(w, h) random(0, 1)
//! out dst = float(w, h)
//! run jacobi(src, dst, int(w), int(h)) global(w, h)
//! tolerance 0.00001

__kernel void jacobi(__global const float *src, __global float *dst, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    int i = y * w + x;
    if (x == 0 || y == 0 || x == w - 1 || y == h - 1)
        dst[i] = src[i];
    else
        dst[i] = 0.25f * (src[i - 1] + src[i + 1] + src[i - w] + src[i + w]);
}

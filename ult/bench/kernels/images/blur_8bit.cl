// A 5x5 binomial blur of an 8-bit colour image, clamped at its edges.
//! small w=256 h=256
//! large w=3840 h=2160
//! in src = uchar(4, w, h) bits() image(w, h)
//! out dst = uchar(4, w, h) image(w, h)
//! run blur(src, dst) global(w, h)
//! tolerance 0.002

__constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
__constant float weights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

__kernel void blur(__read_only image2d_t src, __write_only image2d_t dst)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0.0f;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++)
            sum += weights[y + 2] * weights[x + 2] * read_imagef(src, edge, at + (int2)(x, y));
    write_imagef(dst, at, sum);
}

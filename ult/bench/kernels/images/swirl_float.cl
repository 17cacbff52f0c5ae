// Warps a float image, which repeats beyond its edges, with the sampler's bilinear filter.
//! small w=192 h=128
//! large w=2048 h=2048
//! in src = float(4, w, h) random(0.5, 1) image(w, h)
//! out dst = float(4, w, h) image(w, h)
//! run swirl(src, dst, float(0.4)) global(w, h) local(16, 16)
//! tolerance 0.001

__constant sampler_t tiled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

__kernel void swirl(__read_only image2d_t src, __write_only image2d_t dst, float twist)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 p = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(dst)) - 0.5f;
    float2 moved = p + twist * dot(p, p) * (float2)(-p.y, p.x);
    write_imagef(dst, at, read_imagef(src, tiled, moved + 0.5f));
}

// Casts a ray for each pixel through a 16-bit volume, with the sampler's trilinear filter.
//! small n=64 w=64
//! large n=256 w=512
//! in volume = ushort(n, n, n) bits() image(n, n, n)
//! out dst = float(w, w) image(w, w)
//! run cast(volume, dst, int(n)) global(w, w) local(16, 8)
//! tolerance 0.001

__constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

__kernel void cast(__read_only image3d_t volume, __write_only image2d_t dst, int steps)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 screen = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(dst));
    float4 start = (float4)(screen, 0.0f, 0.0f);
    float4 direction = (float4)(0.2f * (screen - 0.4f), 1.0f, 0.0f) / steps;
    float light = 0.0f, clarity = 1.0f;
    for (int i = 0; i < steps; i++) {
        float density = read_imagef(volume, smooth, start + (i + 0.5f) * direction).x;
        float opacity = density * 3.0f / steps;
        light += clarity * opacity * density;
        clarity *= 1.0f - opacity;
    }
    write_imagef(dst, at, light);
}

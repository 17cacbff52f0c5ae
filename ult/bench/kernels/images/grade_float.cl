// A colour matrix and a tone curve on a float image, as a raw developer applies them.
//! small w=192 h=128
//! large w=3000 h=2000
//! in src = float(4, w, h) random(0, 2) image(w, h)
//! out dst = float(4, w, h) image(w, h)
//! run grade(src, dst, int(w), int(h), float(1.3)) global(w, h)
//! tolerance 0.00001

__constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void grade(__read_only image2d_t src, __write_only image2d_t dst, int w, int h, float gain)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h)
        return;
    float4 pixel = read_imagef(src, edge, (int2)(x, y));
    float3 mixed = pixel.x * (float3)(1.22f, -0.04f, -0.02f) + pixel.y * (float3)(-0.17f, 1.09f, -0.08f)
                 + pixel.z * (float3)(-0.05f, -0.05f, 1.10f);
    mixed = fmax(mixed * gain, 0.0f);
    write_imagef(dst, (int2)(x, y), (float4)(mixed / (1.0f + mixed), pixel.w));
}

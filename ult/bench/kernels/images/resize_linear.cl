// Enlarges an 8-bit colour image by half, with the sampler's bilinear filter.
//! small w=384 h=288
//! large w=3840 h=2160
//! let sw=w*2/3 sh=h*2/3
//! in src = uchar(4, sw, sh) bits() image(sw, sh)
//! out dst = uchar(4, w, h) image(w, h)
//! run resize(src, dst) global(w, h)
//! tolerance 0.005

__constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel void resize(__read_only image2d_t src, __write_only image2d_t dst)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 position = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(dst));
    write_imagef(dst, at, read_imagef(src, smooth, position));
}

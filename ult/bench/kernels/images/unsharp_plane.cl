// Sharpens one 8-bit plane of a video frame, with a black border.
//! small w=640 h=480
//! large w=3840 h=2160
//! in src = uchar(w, h) bits() image(w, h)
//! out dst = uchar(w, h) image(w, h)
//! run unsharp(src, dst, float(0.7)) global(w, h) local(16, 16)
//! tolerance 0.002

__kernel void unsharp(__read_only image2d_t src, __write_only image2d_t dst, float amount)
{
    const sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float sum = 0.0f;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            sum += read_imagef(src, border, at + (int2)(x, y)).x;
    float centre = read_imagef(src, border, at).x;
    write_imagef(dst, at, centre + amount * (centre - sum * (1.0f / 9.0f)));
}

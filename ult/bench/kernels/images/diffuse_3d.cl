// One step of diffusion from a float volume to another.
//! small n=48
//! large n=256
//! in src = float(n, n, n) random(0, 1) image(n, n, n)
//! out dst = float(n, n, n) image(n, n, n)
//! run diffuse(src, dst, float(0.1)) global(n, n, n)
//! tolerance 0.00001

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

__constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define AT(x, y, z) read_imagef(src, edge, at + (int4)(x, y, z, 0)).s0

__kernel void diffuse(__read_only image3d_t src, __write_only image3d_t dst, float rate)
{
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    float around = AT(-1, 0, 0) + AT(1, 0, 0) + AT(0, -1, 0) + AT(0, 1, 0) + AT(0, 0, -1) + AT(0, 0, 1);
    write_imagef(dst, at, AT(0, 0, 0) * (1.0f - 6.0f * rate) + rate * around);
}

// Seven-point diffusion in double, with insulated faces.
//! small n=40
//! large n=160
//! in src = double(n, n, n) random(0, 1)
//! out dst = double(n, n, n)
//! run diffuse(src, dst, double(0.1), int(n), int(n), int(n)) global(n, n, n)
//! tolerance 0.000000000001

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void diffuse(__global const double *src, __global double *dst, double alpha,
                      int nx, int ny, int nz)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    int c = (z * ny + y) * nx + x;
    int west = x == 0 ? c : c - 1;
    int east = x == nx - 1 ? c : c + 1;
    int north = y == 0 ? c : c - nx;
    int south = y == ny - 1 ? c : c + nx;
    int below = z == 0 ? c : c - nx * ny;
    int above = z == nz - 1 ? c : c + nx * ny;
    double around = src[west] + src[east] + src[north] + src[south] + src[below] + src[above];
    dst[c] = src[c] + alpha * (around - 6.0 * src[c]);
}

// A matrix transpose through a padded tile.
//! small w=384 h=320
//! large w=3072 h=2000
//! in src = float(w, h) random(-1, 1)
//! out dst = float(w, h)
//! run transpose(src, dst, int(w), int(h)) global(w, h) local(16, 16)

#define TILE 16

__kernel void transpose(__global const float *src, __global float *dst, int w, int h)
{
    __local float tile[TILE][TILE + 1];
    int lx = get_local_id(0), ly = get_local_id(1);
    int x = get_group_id(0) * TILE + lx, y = get_group_id(1) * TILE + ly;
    if (x < w && y < h)
        tile[ly][lx] = src[y * w + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    x = get_group_id(1) * TILE + lx;
    y = get_group_id(0) * TILE + ly;
    if (x < h && y < w)
        dst[y * h + x] = tile[lx][ly];
}

// A 7x7 binomial blur from a tile with a halo in local memory.
//! small w=320 h=240
//! large w=2560 h=1440
//! in src = float(w, h) random(0, 1)
//! out dst = float(w, h)
//! run blur(src, dst, int(w), int(h)) global(w, h) local(16, 16)
//! tolerance 0.00001
//! flops 98*w*h

#define TILE 16
#define HALO 3
#define SPAN (TILE + 2 * HALO)

__constant float binomial[2 * HALO + 1] = {1, 6, 15, 20, 15, 6, 1};

__kernel void blur(__global const float *src, __global float *dst, int w, int h)
{
    __local float tile[SPAN][SPAN];
    int lx = get_local_id(0), ly = get_local_id(1);
    int left = get_group_id(0) * TILE - HALO, top = get_group_id(1) * TILE - HALO;

    for (int j = ly; j < SPAN; j += TILE) {
        for (int i = lx; i < SPAN; i += TILE) {
            int x = left + i, y = top + j;
            tile[j][i] = (x >= 0 && x < w && y >= 0 && y < h) ? src[y * w + x] : 0.0f;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0.0f;
    for (int j = 0; j <= 2 * HALO; j++)
        for (int i = 0; i <= 2 * HALO; i++)
            sum += binomial[j] * binomial[i] * tile[ly + j][lx + i];
    dst[get_global_id(1) * w + get_global_id(0)] = sum / 4096.0f;
}

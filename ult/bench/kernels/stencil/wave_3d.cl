// A fourth-order acoustic wave step. Each item marches along z with a window in registers.
//! small nx=64 ny=32 nz=32
//! large nx=256 ny=160 nz=96
//! in now = float(nx, ny, nz) random(-1, 1)
//! in before = float(nx, ny, nz) random(-1, 1)
//! in speed = float(nx, ny, nz) random(0.05, 0.2)
//! out next = float(nx, ny, nz)
//! run wave(next, now, before, speed, int(nx), int(ny), int(nz)) global(nx, ny) local(32, 4)
//! tolerance 0.00001

kernel void wave(global float *restrict next, global const float *restrict now,
                 global const float *restrict before, global const float *restrict speed,
                 int nx, int ny, int nz)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < 2 || x >= nx - 2 || y < 2 || y >= ny - 2)
        return;
    const int plane = nx * ny;
    int i = 2 * plane + y * nx + x;
    float back2 = now[i - 2 * plane], back1 = now[i - plane], here = now[i], ahead1 = now[i + plane];
    for (int z = 2; z < nz - 2; z++, i += plane) {
        float ahead2 = now[i + 2 * plane];
        float inner = now[i - 1] + now[i + 1] + now[i - nx] + now[i + nx] + back1 + ahead1;
        float outer = now[i - 2] + now[i + 2] + now[i - 2 * nx] + now[i + 2 * nx] + back2 + ahead2;
        float laplacian = -7.5f * here + (4.0f / 3.0f) * inner - (1.0f / 12.0f) * outer;
        next[i] = 2.0f * here - before[i] + speed[i] * laplacian;
        back2 = back1;
        back1 = here;
        here = ahead1;
        ahead1 = ahead2;
    }
}

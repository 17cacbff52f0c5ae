// A D2Q9 stream-and-collide step on a periodic grid with solid cells.
//! small w=128 h=96
//! large w=1024 h=768
//! in src = float(9, w, h) random(0.09, 0.13)
//! in solid = uchar(w, h) random(0, 1.03)
//! out dst = float(9, w, h)
//! run collide(src, dst, solid, float(1.7), int(w), int(h)) global(w, h) local(64, 1)
//! tolerance 0.00001

__constant int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float weight[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9,
                              1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

int wrap(int i, int n)
{
    return i < 0 ? i + n : i >= n ? i - n : i;
}

__kernel void collide(__global const float *src, __global float *dst, __global const uchar *solid,
                      float omega, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    int cell = y * w + x, cells = w * h;
    float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int k = 0; k < 9; k++) {
        f[k] = src[k * cells + wrap(y - step_y[k], h) * w + wrap(x - step_x[k], w)];
        density += f[k];
        ux += f[k] * step_x[k];
        uy += f[k] * step_y[k];
    }
    if (solid[cell]) {
        for (int k = 0; k < 9; k++)
            dst[k * cells + cell] = f[opposite[k]];
        return;
    }
    ux /= density;
    uy /= density;
    float kinetic = 1.5f * (ux * ux + uy * uy);
    for (int k = 0; k < 9; k++) {
        float along = 3.0f * (step_x[k] * ux + step_y[k] * uy);
        float equilibrium = weight[k] * density * (1.0f + along + 0.5f * along * along - kinetic);
        dst[k * cells + cell] = f[k] + omega * (equilibrium - f[k]);
    }
}

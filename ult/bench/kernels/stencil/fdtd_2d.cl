// The magnetic field's step in a finite-difference time-domain solver, with the row in dimension 1.
//! small w=256 h=192
//! large w=2048 h=1536
//! in ex = float(w, h+1) random(-1, 1)
//! in ey = float(w, h+1) random(-1, 1)
//! inout hz = float(w, h) random(-1, 1)
//! run step_hz(ex, ey, hz, int(w), int(h)) global(w, h) local(32, 8)
//! tolerance 0.00001

__kernel void step_hz(__global float *ex, __global float *ey, __global float *hz, int nx, int ny) {
    int j = get_global_id(0), i = get_global_id(1);
    if (i < ny - 1 && j < nx - 1)
        hz[i * nx + j] = hz[i * nx + j] - 0.7f * (ex[i * nx + j + 1] - ex[i * nx + j] + ey[(i + 1) * nx + j] - ey[i * nx + j]);
}

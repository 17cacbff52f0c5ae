// The electrostatic potential of point charges on a plane.
//! small side=64 atoms=128
//! large side=256 atoms=512
//! in atom = float(atoms, 4) random(0.5, 16)
//! out potential = float(side, side)
//! run potential(atom, int(atoms), float(0.1), potential) global(side, side) local(16, 8)
//! tolerance 0.001

__kernel void potential(__constant float4 *atom, int atoms, float spacing, __global float *grid) {
    float x = spacing * get_global_id(0), y = spacing * get_global_id(1), sum = 0.0f;
    for (int n = 0; n < atoms; n++) {
        float dx = x - atom[n].x, dy = y - atom[n].y;
        float r = sqrt(dx * dx + dy * dy + atom[n].z * atom[n].z);
        sum += atom[n].w * exp(-0.1f * r) / r;
    }
    grid[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}

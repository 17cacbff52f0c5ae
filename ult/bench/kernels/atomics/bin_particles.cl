// Counts the particles in each cell of a grid, with global atomics.
//! small n=50000 side=64
//! large n=2000000 side=1024
//! in position = float(n, 2) random(0, 1)
//! inout counts = int(side, side)
//! run bin_particles(position, counts, int(side)) global(n)

__kernel void bin_particles(__global const float2 *position, __global int *counts, int side)
{
    int2 cell = convert_int2(position[get_global_id(0)] * (float)side);
    cell = clamp(cell, 0, side - 1);
    atomic_add(counts + cell.y * side + cell.x, 1);
}

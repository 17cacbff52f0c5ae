// One pass of the Floyd-Warshall algorithm, into a second matrix.
//! small n=256
//! large n=2560
//! in length = uint(n, n) random(1, 200)
//! out shorter = uint(n, n)
//! out via = uint(n, n)
//! run relax(length, shorter, via, uint(n), uint(7)) global(n, n) local(16, 16)

__kernel void relax(__global const uint *length, __global uint *shorter, __global uint *via, uint n, uint k) {
    int x = get_global_id(0), y = get_global_id(1);
    uint direct = length[y * n + x], detour = length[y * n + k] + length[k * n + x];
    if (detour < direct) {
        shorter[y * n + x] = detour;
        via[y * n + x] = k;
    }
}

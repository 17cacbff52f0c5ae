// Two steps of heat flow on a chip for each launch, on a tile that shrinks at every step.
//! small n=240
//! large n=2400
//! in power = float(n, n) random(0, 0.01)
//! in before = float(n, n) random(320, 340)
//! out after = float(n, n)
//! run hotspot(power, before, after, int(n), int(2)) global(n/12*16, n/12*16) local(16, 16)
//! tolerance 0.00001

#define BLOCK 16
#define IN_RANGE(x, low, high) ((x) >= (low) && (x) <= (high))

__kernel void hotspot(global const float *power, global const float *before, global float *after, int n, int steps) {
    local float heat[BLOCK][BLOCK], load[BLOCK][BLOCK], next[BLOCK][BLOCK];
    int tx = get_local_id(0), ty = get_local_id(1), inner = BLOCK - 2 * steps;
    int left = inner * get_group_id(0) - steps, top = inner * get_group_id(1) - steps;
    int x = left + tx, y = top + ty;
    bool inside = IN_RANGE(x, 0, n - 1) && IN_RANGE(y, 0, n - 1);
    if (inside) {
        heat[ty][tx] = before[y * n + x];
        load[ty][tx] = power[y * n + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int north = y == 0 ? ty : ty - 1, south = y == n - 1 ? ty : ty + 1;
    int west = x == 0 ? tx : tx - 1, east = x == n - 1 ? tx : tx + 1;
    bool computed = false;
    for (int i = 0; i < steps; i++) {
        computed = inside && IN_RANGE(tx, i + 1, BLOCK - i - 2) && IN_RANGE(ty, i + 1, BLOCK - i - 2);
        if (computed) {
            float here = heat[ty][tx];
            next[ty][tx] = here + 0.1f * (load[ty][tx] + (heat[south][tx] + heat[north][tx] - 2.0f * here) * 0.7f
                                          + (heat[ty][east] + heat[ty][west] - 2.0f * here) * 0.6f + (300.0f - here) * 0.01f);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i == steps - 1) break;
        if (computed) heat[ty][tx] = next[ty][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (computed) after[y * n + x] = next[ty][tx];
}

// The cheapest path down a grid, a row at a time, with a group for each strip.
//! small cols=8192 rows=24
//! large cols=256*K rows=48
//! in wall = int(rows, cols) random(0, 10)
//! out cost = int(cols)
//! run descend(wall, cost, int(cols), int(rows), local(4*256), local(4*256)) global(cols) local(256)

__kernel void descend(__global const int *wall, __global int *cost, int cols, int rows,
                      __local int *previous, __local int *current) {
    int tx = get_local_id(0), x = get_global_id(0), last = get_local_size(0) - 1;
    int west = tx > 0 ? tx - 1 : 0, east = tx < last ? tx + 1 : last;
    previous[tx] = wall[x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = 1; row < rows; row++) {
        current[tx] = min(min(previous[west], previous[tx]), previous[east]) + wall[row * cols + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        __local int *swap = previous;
        previous = current;
        current = swap;
    }
    cost[x] = previous[tx];
}

// The largest value and its index, in two stages: a strided scan, then a tree.
//! small n=200000
//! large n=12000000
//! in values = float(n) random(-1, 1)
//! out best = float(64)
//! out where = int(64)
//! run argmax(values, int(n), best, where) global(64*128) local(128)

#define GROUP 128

kernel void argmax(global const float *values, int n, global float *best, global int *where)
{
    local float top[GROUP];
    local int top_index[GROUP];
    int lid = get_local_id(0);

    float mine = -INFINITY;
    int index = -1;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        if (values[i] > mine) {
            mine = values[i];
            index = i;
        }
    }
    top[lid] = mine;
    top_index[lid] = index;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int offset = GROUP / 2; offset > 0; offset /= 2) {
        if (lid < offset && top[lid + offset] > top[lid]) {
            top[lid] = top[lid + offset];
            top_index[lid] = top_index[lid + offset];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0) {
        best[get_group_id(0)] = top[0];
        where[get_group_id(0)] = top_index[0];
    }
}

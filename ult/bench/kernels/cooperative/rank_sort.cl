// Sorts each tile by counting, for each key, the keys that come before it.
//! small n=8*K
//! large n=512*K
//! in keys = float(n) random(0, 1)
//! out sorted = float(n)
//! run rank_sort(keys, sorted, local(4*128)) global(n) local(128)

kernel void rank_sort(global const float *keys, global float *sorted, local float *tile) {
    uint lid = get_local_id(0), size = get_local_size(0), rank = 0;
    float own = tile[lid] = keys[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = 0; j < size; j++)
        rank += tile[j] < own || (tile[j] == own && j < lid);
    sorted[get_group_id(0) * size + rank] = own;
}

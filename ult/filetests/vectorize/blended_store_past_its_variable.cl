// GivenMaskedStoreAtTheEndOfALocalVariableWhenBlendingItThenTheNextVariableKeepsItsData
typedef struct { float x, y, z, w, m; } Point;

kernel void fill(global int *out) {
    local Point points[4];
    local char flags[5];
    size_t lid = get_local_id(0);
    for (int i = lid + 1; i < 4; i++) points[i] = (Point){1, 1, 1, 1, 1};
    for (int i = lid + 1; i < 5; i++) flags[i] = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_group_id(0) + lid > 1) return;
    points[lid + 1] = (Point){1, 1, 1, 1, 1};
    out[get_global_id(0)] = flags[1];
}
// run: global=8 local=4 out=[0*8]
// expect: out=[7 7 0 0 7 0 0 0]

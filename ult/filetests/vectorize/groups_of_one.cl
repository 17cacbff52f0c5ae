// GivenGroupsOfOneItemWithLocalMemoryWhenVectorisingThenGangsSpanGroups
kernel void stage(global int *data) {
    local int tile[4];
    size_t i = get_group_id(0);
    for (int k = 0; k < 4; k++) tile[k] = data[i] + k;  // remark: load contiguous
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = tile[3];
}
// run: global=100 local=1 data=[0..100]
// expect: data=[3..103]

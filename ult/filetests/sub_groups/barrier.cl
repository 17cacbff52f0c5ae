// GivenSubGroupBarrierWhenItemsShareLocalMemoryThenNothingIsSavedAndWritesAreSeen
kernel void mirror(global int *data) {
    local int tile[64];
    uint lid = get_local_id(0);
    tile[lid] = data[get_global_id(0)];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    int other = tile[lid ^ 15];                 // remark: load reversed
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    tile[lid] = other + 100;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[lid ^ 8];
}
// no-remark: saves
// run: global=32 local=32 data=[0..32]
// expect: data=[107..99:-1 115..107:-1 123..115:-1 131..123:-1]

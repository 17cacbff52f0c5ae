// GivenOnlyTheFirstItemStoresWhenTheGuardBecomesALoopBoundThenItsSubGroupStaysWhole
kernel void total(global const int *in, global int *out, uint writers) {
    local int partial[32];
    int sum = sub_group_reduce_add(in[get_global_id(0)]);   // remark: load contiguous
    if (get_sub_group_local_id() == 0) partial[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint lid = get_local_id(0);
    sum = sub_group_reduce_add(lid < get_num_sub_groups() ? partial[lid] : 0);
    if (lid == 0) out[get_group_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = sub_group_reduce_max(lid);
    if (lid < writers) out[2 + 2 * get_group_id(0) + lid] = sum;
}
// run: global=512 local=256 in=[0..512] out=[0*6] writers=2
// expect: out=[32640 98176 15*4]

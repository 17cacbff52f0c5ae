// GivenTreeReductionWhenSplittingAtBarriersThenNothingIsSavedForEachItem
kernel void sum(global const int *in, global int *out, local int *tile) {
    uint lid = get_local_id(0);
    tile[lid] = in[get_global_id(0)];
    for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);   // remark: saves 0 values per work-item
        if (lid < step) tile[lid] += tile[lid + step];
    }
    if (lid == 0) out[get_group_id(0)] = tile[0];
}
// no-remark: gather, scatter
// run: global=512 local=256 in=[0..512] out=[0 0] tile=1024
// expect: out=[32640 98176]

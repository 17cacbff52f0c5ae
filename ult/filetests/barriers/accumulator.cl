// GivenAccumulatorThatCrossesBarriersWhenSplittingThenOnlyItIsSaved
kernel void rotate_sum(global const int *in, global int *out, global const int *rounds) {
    local int tile[200];
    int lid = get_local_id(0), total = 0;
    for (int round = 0; round < *rounds; round++) {
        tile[lid] = in[round * 200 + lid];
        barrier(CLK_LOCAL_MEM_FENCE);   // remark: saves 1 values per work-item
        total += tile[199 - lid];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[lid] = total;
}
// no-remark: gather, scatter
// run: global=200 local=200 in=[0..400] out=[0*200] rounds=[2]
// expect: out=[598..198:-2]

// GivenBarrierInLoopWhoseTripCountDiffersWhenRunningThenEachItemFinishesItsOwn
kernel void climb(global int *out) {
    int lid = get_local_id(0), total = 0;
    for (int outer = 0; outer < out[100]; outer++)
        for (int k = 0; k < lid; k++) {
            barrier(CLK_LOCAL_MEM_FENCE);
            total += outer + 1;
        }
    out[lid] = total;
}
// run: global=100 local=100 out=[0*100 2]
// expect: out=[0..300:3 2]

// GivenTripCountThatDiffersByItemWhenLeavingLoopThenEachItemKeepsItsOwnCounter
kernel void count(global const int *limit, global int *out) {
    size_t i = get_global_id(0);
    int k = 0, sum = 0;
    for (; k < 100; k++) {
        if (sum >= limit[i]) break;     // remark: branch divergent
        sum += 2;
    }
    out[i] = k;
}
// run: global=150 limit=[0..300:2] out=[0*150]
// expect: out=[0..100 100*50]

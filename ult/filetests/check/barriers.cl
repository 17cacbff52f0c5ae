// GivenBarrierThatOnlyPartOfAGroupReachesWhenCheckedThenTheReportCountsThem
kernel void early_return(global int *data, int count) {
    if (get_global_id(0) >= count) return;
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[get_global_id(0)] = 1;
}

kernel void two_ways(global int *data) {
    if (data[get_global_id(0)]) {
        barrier(CLK_GLOBAL_MEM_FENCE);
    } else {
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

kernel void trips(global int *data) {
    int i = get_global_id(0) + get_global_id(1) * get_global_size(0);
    for (; data[i] > 0; data[i]--) barrier(CLK_GLOBAL_MEM_FENCE);
}

// run: early_return global=60 local=20 data=[0*60] count=40
// expect: data=[1*40 0*20]
// run: early_return global=60 local=20 data=[0*60] count=47
// report: <source>:4: divergent barrier: work-item 40 waits at a barrier that only 7 of the 20 in group 2 reach
// run: two_ways global=12 local=6 data=[0*6 1*6]
// run: two_ways global=6 local=6 data=[0 0 0 1 1 1]
// report: only 3 of the 6 in group 0 reach
// run: trips global=10,10 local=10,10 data=[5*100]
// expect: data=[0*100]
// run: trips global=10,10 local=10,10 data=[5*42 6 5*57]
// report: <source>:18: divergent barrier: work-item (2, 4) waits at a barrier that only 1 of the 100 in group (0, 0) reach

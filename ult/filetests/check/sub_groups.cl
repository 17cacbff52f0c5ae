// GivenSubGroupBarrierWhenCheckedThenItOrdersTheAccessesOfOneSubGroupOnly
// options: -cl-std=CL3.0
kernel void exchange(global int *out, int waits, int distance) {
    local int tile[64];
    int i = get_local_id(0);
    for (int round = 0; round < 2; round++) {
        tile[i] = i + round;
        if (waits) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = tile[i ^ distance] - (i ^ distance);
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// run: exchange global=64 local=64 out=[0*64] waits=1 distance=1
// expect: out=[1*64]
// run: exchange global=64 local=64 out=[0*64] waits=0 distance=1
// report: data race
// run: exchange global=64 local=64 out=[0*64] waits=1 distance=32
// report: data race

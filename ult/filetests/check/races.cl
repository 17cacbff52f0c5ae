// GivenLocalAccessesThatNoBarrierOrdersWhenCheckedThenTheRaceIsReported
kernel void mirror(global int *out, int waits) {
    local int tile[40];
    int i = get_local_id(0);
    tile[i] = i;
    if (waits) barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
}

kernel void scan(global int *out, local int *sums) {
    int i = get_local_id(0);
    sums[i] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i > 0) sums[i] += sums[i - 1];
    out[i] = sums[i];
}

kernel void reuse(global int *out, int writer) {
    local int shared;
    if (get_local_id(0) == 0) shared = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = shared;
    if (get_local_id(0) == writer) shared = 4;
}

kernel void flag(global int *values) {
    local int last;
    last = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = last + 1;
}

kernel void tally(global int *out, int waits) {
    local int total;
    if (get_local_id(0) == 0) total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&total);
    if (waits) barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = total;
}

kernel void bytes(global int *out, int word) {
    local int words[8];
    int i = get_local_id(0);
    ((local char *)words)[i] = 1;
    if (i == 0 && word >= 0) *out = words[word];
}

kernel void ping_pong(global int *out, int swaps) {
    local int a[8], b[8];
    local int *from = a, *to = swaps ? b : a;
    int i = get_local_id(0);
    from[i] = i;
    for (int round = 0; round < 3; round++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[i] = from[(i + 1) % 8];
        local int *other = from;
        from = to, to = other;
    }
    out[i] = from[i];
}

// run: mirror global=80 local=40 out=[0*80] waits=1
// expect: out=[39..-1:-1 39..-1:-1]
// run: mirror global=80 local=40 out=[0*80] waits=0
// report: data race: work-item * of local variable "tile", which work-item * with no barrier between
// run: mirror global=3 local=1 out=[9*3] waits=0
// expect: out=[0*3]
// run: scan global=3 local=3 out=[0*3] sums=12
// report: <source>:14: data race: * at offset 4 of argument 1 "sums"
// run: reuse global=4 local=4 out=[0*4] writer=3
// report: <source>:23: data race: work-item 3 writes 4 bytes at offset 0 of local variable "shared", which * reads at line 22
// run: reuse global=4 local=4 out=[0*4] writer=0
// report: data race
// run: flag global=80 local=40 values=[7*40 8*40]
// expect: values=[8*40 9*40]
// run: flag global=3 local=3 values=[7 7 8]
// report: <source>:28: data race: * writes at line 28
// run: tally global=48 local=24 out=[0*48] waits=1
// expect: out=[24*48]
// run: tally global=48 local=24 out=[0*48] waits=0
// report: data race: * of local variable "total"
// run: bytes global=20 local=20 out=[0] word=-1
// run: bytes global=20 local=20 out=[0] word=2
// report: data race: * of local variable "words"
// run: ping_pong global=8 local=8 out=[0*8] swaps=1
// expect: out=[3..8 0..3]
// run: ping_pong global=8 local=8 out=[0*8] swaps=0
// report: <source>:56: data race: * of local variable "a"

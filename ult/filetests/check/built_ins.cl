// GivenBuiltInThatLeavesItsBufferWhenCheckedThenTheReportPointsAtTheCall
kernel void vectors(global float *to, global const float *from) {
    size_t i = get_global_id(0);
    float4 value = vload4(i, from);
    vstore3(value.xyz, i, to);
}

kernel void halves(global half *to) {
    vstore_half(1.0f, get_global_id(0), to);
}

kernel void count(global int *bins, global const int *keys) {
    atomic_inc(&bins[keys[get_global_id(0)]]);
}

kernel void fetch(global int *out, global const int *in, int count) {
    local int tile[12];
    event_t done = async_work_group_copy(tile, in, count, 0);
    wait_group_events(1, &done);
    out[get_global_id(0)] = tile[get_local_id(0) + 4];
}

kernel void split(global float *whole) {
    fract(1.5f, whole + get_global_id(0));
}

// run: vectors global=5 to=[0*15] from=[1*20]
// expect: to=[1*15]
// run: vectors global=5 to=[0*15] from=[1*19]
// report: <source>:4: out of bounds: work-item 4 reads 16 bytes at offset 64 of argument 1 "from", which has 76 bytes
// run: vectors global=5 to=[0*14] from=[1*20]
// report: <source>:5: out of bounds: work-item 4 writes 12 bytes at offset 48
// run: halves global=4 to:ushort=[0*3]
// report: <source>:9: out of bounds: work-item 3 writes 2 bytes at offset 6
// run: count global=20 bins=[0*3] keys=[1*10 2*10]
// expect: bins=[0 10 10]
// run: count global=20 bins=[0*3] keys=[1*11 3 2*8]
// report: <source>:13: out of bounds: work-item 11 atomically updates 4 bytes at offset 12 of argument 0 "bins"
// run: fetch global=8 local=8 out=[0*8] in=[0..12] count=12
// expect: out=[4..12]
// run: fetch global=8 local=8 out=[0*8] in=[0..13] count=13
// report: <source>:18: out of bounds: work-item 4 writes 4 bytes at offset 48 of local variable "tile"
// run: split global=3 whole=[0 0]
// report: <source>:24: out of bounds: work-item 2 writes

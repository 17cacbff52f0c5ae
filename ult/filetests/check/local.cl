// GivenIndexThatLandsInANeighbouringLocalArrayWhenCheckedThenItIsReported
kernel void variables(global int *out, int shift) {
    local int first[16], second[16];
    int i = get_local_id(0);
    first[i] = second[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = first[i + shift] + second[15 - i];
}

kernel void argument(global int *out, local int *tile) {
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[0];
}

// run: variables global=32 local=16 out=[0*32] shift=0
// expect: out=[15*32]
// run: variables global=32 local=16 out=[0*32] shift=1
// report: <source>:7: out of bounds: work-item 15 reads 4 bytes at offset 64 of local variable "first", which has 64 bytes
// run: argument global=40 local=20 out=[0*40] tile=80
// expect: out=[1*40]
// run: argument global=40 local=20 out=[0*40] tile=79
// report: <source>:11: out of bounds: work-item 19 writes 4 bytes at offset 76 of argument 1 "tile", which has 79 bytes

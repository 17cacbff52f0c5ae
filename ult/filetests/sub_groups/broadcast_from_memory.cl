// GivenBroadcastOfLoadedValueWhenItsMemoryStaysAsItWasThenTheElementIsLoadedAgain
kernel void steady(global const int2 *in, global int *out, constant uint *from) {
    int i = get_global_id(0);
    out[i] = sub_group_broadcast(in[i].y, *from);       // remark: shuffle from memory
}
// run: steady global=32 local=32 in=[0..64] out=[0*32] from=[19]
// expect: out=[7*16 39*16]

kernel void overwritten(global int *data) {
    int i = get_global_id(0), own = data[i];
    data[i] = -1;
    data[i + 32] = sub_group_broadcast(own, 2);
}
// run: overwritten global=32 local=32 data=[0..64]
// expect: data=[-1*32 2*16 18*16]

// GivenShufflesWhenTheIndexIsConstantUniformOrVaryingThenEachGetsItsOwnForm
kernel void mix_up(global int *swapped, global int *shared, global int *picked, constant uint *from) {
    int i = get_global_id(0);
    swapped[i] = sub_group_shuffle_xor(swapped[i], 9);      // remark: shuffle constant
    shared[i] = sub_group_broadcast(i, *from);              // remark: shuffle broadcast
    picked[i] = sub_group_shuffle(10 * i, picked[i]);       // remark: shuffle by index
}
// no-remark: scatter
// run: mix_up global=16 local=16 swapped=[0..16] shared=[0*16] picked=[15..-1:-1] from=[3]
// expect: swapped=[9 8 11 10 13 12 15 14 1 0 3 2 5 4 7 6] shared=[3*16] picked=[150..-10:-10]

__attribute__((intel_reqd_sub_group_size(8)))
kernel void slide(global short *up, global long *down, global float *round, global int *inner, int by) {
    int i = get_global_id(0);
    short below = sub_group_shuffle_up((short)i, 3);
    up[i] = get_sub_group_local_id() >= 3 ? below : -1;
    down[i] = sub_group_shuffle_down(i + (1L << 40), by) & 0xff;
    round[i] = sub_group_rotate((float)i, -by);
    inner[i] = sub_group_clustered_rotate(i, by, 4);
}
// run: slide global=16 local=16 up=[0*16] down=[0*16] round=[0*16] inner=[0*16] by=1
// expect: up=[-1*3 0..5 -1*3 8..13] down=[1..8 _ 9..16 _] round=[7 0..7 15 8..15] inner=[1 2 3 0 5 6 7 4 9 10 11 8 13 14 15 12]

__attribute__((intel_reqd_sub_group_size(32)))
kernel void far(global uint *index, global uchar4 *pixels) {
    int i = get_global_id(0);
    index[i] = sub_group_shuffle((double)i, index[i]);
    pixels[i] = sub_group_broadcast((uchar4)(i, 1, 2, 3), 29);
}
// run: far global=64 local=64 index=[31..-1:-1 0..32] pixels=[0*256]
// expect: index=[31..-1:-1 32..64] pixels=[29 1 2 3 _*248 61 1 2 3]

// GivenLastElementsOfABufferWhenLoadingTriplesAndGuardedElementsThenNothingPastThemIsTouched
kernel void last(global const int *in, global const int *list, global int *out, int n) {
    int i = get_global_id(0);
    int3 own = i < n ? vload3(i, in) : (int3)0, listed = vload3(list[i], in);
    out[i] = own.x + own.y + own.z + listed.x * listed.y * listed.z;
}
// run: global=64 in=[1*51] list=[16*64] out=[0*64] n=17
// expect: out=[4*17 1*47]

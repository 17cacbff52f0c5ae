// GivenNullPointerThatNoItemReachesWhenRunningThenItIsNotRead
kernel void pick(global const int *flags, global const int *rare, global int *out) {
    size_t i = get_global_id(0);
    out[i] = flags[i] ? *rare : 5;      // remark: load uniform
}
// run: global=70 flags=[0*70] rare=null out=[0*70]
// expect: out=[5*70]

// GivenOutputLargerThanTheCacheWhenStoringThenEveryElementArrives
kernel void fill(global int2 *out) {
    int i = get_global_id(0);
    out[i] = (int2)(2 * i + 1, 2 * i + 2);
}
// run: global=1001 out=[0*2002 -1]
// expect: out=[1..2003 -1]

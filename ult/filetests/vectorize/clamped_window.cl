// GivenLoopOverAWindowThatIsCutOffAtTheEndsWhenInsideThenItIsUnrolled
kernel void window(global const int *src, global int *dst, int n) {
    int x = get_global_id(0), sum = 0;
    for (int i = max(x - 1, 0); i < min(x + 2, n); i++)
        sum += src[i];                  // remark: load contiguous
    dst[x] = sum;
}
// no-remark: divergent
// run: global=1024 src=[0..1024] dst=[0*1024] n=1024
// expect: dst=[1 3..3069:3 2045]

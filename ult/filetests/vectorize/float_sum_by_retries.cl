// GivenCompareAndSwapLoopThatAddsAFloatWhenRunningThenLanesShareOneExchange
void add(volatile global float *sum, float x) {
    union { uint bits; float number; } seen, wanted;
    do {
        seen.number = *sum;
        wanted.number = seen.number + x;
    } while (atomic_cmpxchg((volatile global uint *)sum, seen.bits, wanted.bits) != seen.bits);
}
kernel void total(global const float *values, global float *sums) {
    float x = values[get_global_id(0)];
    if (x < 100) add(sums + 1, x);
}
// remark: atomic combined across lanes
// run: global=128 values=[0..128] sums=[-0.0 0.5]
// expect: sums=[-0.0 4950.5]

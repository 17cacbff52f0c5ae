// GivenSameArithmeticOnEachComponentWhenStoringThenNothingIsTransposed
kernel void axpy(global const float4 *x, global float4 *y, float4 a, global int *ids) {
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];             // remark: computed in the order of memory
    ids[i] = i;
}
// run: global=32 x=[0..128] y=[1*128] a=[1 2 3 4] ids=[0*32]
// expect: y=[1 3 7 13 _*120 125 251 379 509]

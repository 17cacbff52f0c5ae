// GivenMoreDataThanTheCachesHoldWhenLoadsAreMaskedThenTheyPrefetch
// remarks-on: avx2 avx512
kernel void update(global const int *wanted, global const int *x, global int *y) {
    size_t i = get_global_id(0);
    if (wanted[i])
        y[i] += x[i];   // remark: load contiguous, prefetch
}
// run: global=128 wanted=[1 0 0 1 0*123 1] x=[0..128] y=[5*128]
// expect: y=[5 5 5 8 5*123 132]

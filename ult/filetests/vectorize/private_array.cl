// GivenPrivateArrayWithUniformIndexWhenVectorisingThenItsLanesAreInterleaved
kernel void reverse(global int *data, global const int *count) {
    size_t i = get_global_id(0);
    int own[32], n = *count;
    for (int k = 0; k < n; k++)
        own[k] = data[i] + k;           // remark: store contiguous
    data[i] = own[n - 1];
}
// no-remark: gather, scatter
// run: global=100 data=[0..100] count=[20]
// expect: data=[19..119]

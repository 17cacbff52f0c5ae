// GivenMatrixProductWhenVectorisingThenOneOperandIsBroadcastAndTheOtherContiguous
kernel void product(global const int *a, global const int *b, global int *c, int n) {
    int column = get_global_id(0), row = get_global_id(1), sum = 0;
    for (int k = 0; k < n; k++) {
        int x = a[row * n + k];         // remark: load uniform
        sum += x * b[k * n + column];   // remark: load contiguous
    }
    c[row * n + column] = sum;
}
// no-remark: gather, scatter
// run: global=64,64 a=[2*4096] b=[3*4096] c=[0*4096] n=64
// expect: c=[384*4096]
// run: global=37,37 a=[?*1369] b=[?*1369] c=[0*1369] n=37

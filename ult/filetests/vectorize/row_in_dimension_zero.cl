// GivenRowInDimensionZeroWhenVectorisingThenLanesRunAlongDimensionOne
// remarks-on: avx2 avx512
kernel void add(global const int *in, global int *out, int width) {
    int row = get_global_id(0), column = get_global_id(1);
    out[row * width + column] = in[row * width + column] + row;  // remark: load contiguous, store contiguous
}
// no-remark: gather, scatter
// run: global=32,64 in=[0..2048] out=[0*2048] width=64
// run: global=3,40 offset=1,0 in=[0..160] out=[0*160] width=40
// expect: out=[0*40 41..81 82..122 123..163]

// GivenFloat4ElementsWhenLoadingAndStoringThenShufflesReplaceGathers
// remarks-on: avx2 avx512
kernel void turn(global const float4 *in, global float4 *out) {
    size_t i = get_global_id(0);
    float4 v = in[i];                   // remark: load interleaved
    out[i] = v.wzyx * v.x;              // remark: store interleaved
}
// no-remark: gather, scatter
// run: global=131 in=[?*524] out=[0*524]
// run: global=2 in=[1..9] out=[0*8]
// expect: out=[4 3 2 1 40 35 30 25]

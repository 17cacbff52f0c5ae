// GivenIndexThatRisesGentlyWhenLoadingThenNearbyRegistersArePermuted
// remarks-on: avx2 avx512
kernel void stretch(global const int *src, global int *dst, float scale) {
    int x = get_global_id(0);
    dst[x] = src[(int)(x * scale)];     // remark: from nearby registers
}
// run: global=64 src=[0..1024] dst=[0*64] scale=0.5
// expect: dst=[0 0 1 1 _*58 31 31]
// run: global=64 src=[0..1024] dst=[0*64] scale=16.24
// expect: dst=[0 16 32 _*60 1023]

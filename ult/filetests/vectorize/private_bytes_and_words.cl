// GivenPrivateUnionWithVaryingIndexWhenMixingAccessSizesThenBytesLandInTheirWords
kernel void poke(global ulong *out) {
    size_t i = get_global_id(0);
    union { uchar bytes[16]; uint words[4]; ulong halves[2]; } u = {{0}};
    u.bytes[i % 16] = 1;
    u.words[(i / 16) % 4] += 2;
    out[i] = u.halves[i % 16 / 8];
}
// run: global=70 out=[0*70]
// run: global=3 out=[0*3]
// expect: out=[3 258 65538]

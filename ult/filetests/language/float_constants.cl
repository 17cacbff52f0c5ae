// GivenFloatingConstantsWhenReadThenEachIsRoundedOnce
kernel void k(global uint *out) {
    out[0] = as_uint(0x1.000001p0f);
    out[1] = as_uint(0x1.0000010000000000000000000000001p0f);
    out[2] = as_uint(0x1.8p-149f);
    out[3] = as_uint(0x.8p-149f);
    out[4] = as_uint(0x0.ffffffp-126f);
    out[5] = as_uint(1.00000005960464477539062500001f);
    out[6] = as_uint(FLT_MAX);
    out[7] = as_uint2(0x1p-1074).x;
    out[8] = as_uint(.5e1f);
    out[9] = 0b101 + 017 + 0xfUL;
}
// run: global=1 out=[0*10]
// expect: out=[0x3f800000 0x3f800001 2 0 0x800000 0x3f800001 0x7f7fffff 1 0x40a00000 35]

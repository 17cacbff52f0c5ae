// GivenVectorOperandsWhenComparingAndSelectingThenLanesWorkAlone
kernel void k(global int4 *out, int4 a) {
    out[0] = a > 0;
    out[1] = !a;
    out[2] = a && (int4)(1, 1, 0, 1);
    out[3] = a ? 10 : 20;
    out[4] = convert_int4(convert_uchar4(a) << 9);
    out[5] = convert_int4(convert_double4(a) < 0.5);
    out[6] = (int4)true;
    out[7] = as_int4(as_char16(a).s3210456789abcdef);
}
// run: global=1 out=[0*32] a=[-1 0 1 200]
// expect: out=[0 0 -1 -1  0 -1 0 0  -1 0 0 -1  10 20 20 20  254 0 2 144  -1 -1 0 0  -1*4  -1 0 1 200]

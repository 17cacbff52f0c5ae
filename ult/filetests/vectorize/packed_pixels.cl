// GivenArithmeticThatFitsShortsWhenPackingBytesThenNoChannelCarriesIntoTheNext
kernel void blend(global const uchar4 *a, global const uchar4 *b, global uchar4 *out) {
    size_t i = get_global_id(0);
    int4 x = convert_int4(a[i]), y = convert_int4(b[i]);
    out[i] = convert_uchar4_sat((x * 3 + y) / 3 - 2);
}
kernel void difference(global const uchar *a, global uchar *out) {
    size_t i = get_global_id(0);
    out[i] = a[i] > 200 ? 7 : abs(a[i + 1] - 2 * a[i]);
}
// run: blend global=64 a=[255 0 1 100 ?*252] b=[255 0 5 200 ?*252] out=[0*256]
// expect: out=[255 0 0 164 _*252]
// run: difference global=256 a=[0 255 200 0 100 ?*252] out=[0*256]
// expect: out=[255 7 144 100 _*252]

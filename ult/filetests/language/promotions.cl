// GivenNarrowAndMixedOperandsWhenComputingThenTheUsualConversionsApply
kernel void k(global long *out, uchar big, char minus, uint one) {
    out[0] = big + big;
    out[1] = minus < one;
    out[2] = minus < (long)one;
    out[3] = -one;
    out[4] = (char)(big << 1);
    out[5] = one << 33;
    out[6] = minus >> 1;
    out[7] = -7 / (int)(one + 1) * 10 + -7 % (int)(one + 1);
    out[8] = sizeof(0x80000000) * 10 + sizeof(2147483648);
    out[9] = (bool)(big - 200 + 256) + (bool)0.25f + '\377';
}
// run: global=1 out=[0*10] big=200 minus=-1 one=1
// expect: out=[400 0 1 4294967295 -112 2 -1 -31 48 1]

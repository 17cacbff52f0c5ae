// GivenHalfConstantsBesideTiesWhenRunningThenEachIsRoundedOnce
kernel void k(global half *out) {
    out[0] = 0x1.002000001p0h;
    out[1] = 0x1.002p0h;
    out[2] = 0x1.005ffffffp0h;
    out[3] = 65519.9999h;
    out[4] = 65520.0h;  // warning: too large for 'half'
    out[5] = 0x1.00000001p-25h;
}
// run: global=1 out=[0*6]
// expect: out=[0x3c01 0x3c00 0x3c01 0x7bff 0x7c00 0x0001]

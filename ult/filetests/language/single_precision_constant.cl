// GivenSinglePrecisionOptionWhenAConstantHasNoSuffixThenItIsAFloat
// options: -cl-single-precision-constant
kernel void k(global int *out) { out[0] = sizeof(1.5); }
// run: global=1 out=[0]
// expect: out=[4]

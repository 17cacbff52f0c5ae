// GivenProductsInSumsWhenContractionIsOnThenOnlyThoseInOneExpressionFuse
kernel void k(global float *out, float x, float y) {
    float product = x * x, sum = -y;
    sum += x * x;
    out[0] = x * x - y;
    out[1] = y - x * x;
    out[2] = sum;
    out[3] = product - y;
    {
#pragma OPENCL FP_CONTRACT OFF
        out[4] = x * x - y;
    }
    out[5] = x * x - y;
}
// run: global=1 out=[9*6] x=4097 y=16785408
// expect: out=[1 -1 1 0 0 1]

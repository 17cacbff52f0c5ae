// GivenClampedNeighboursWhenVectorisingThenInteriorLoadsAreContiguous
kernel void sum3(global const int *in, global int *out, int n) {
    int i = get_global_id(0);
    int left = in[max(i - 1, 0)];       // remark: load contiguous
    int right = in[min(i + 1, n - 1)];  // remark: load contiguous
    out[i] = left + right;
}
// no-remark: gather
// run: global=1000 in=[0..1000] out=[0*1000] n=1000
// expect: out=[1 2..1998:2 1997]

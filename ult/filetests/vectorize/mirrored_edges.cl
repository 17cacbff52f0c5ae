// GivenIndicesMirroredAtBothEdgesWhenLoadingThenTheInteriorRunsForwards
int mirror(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }
kernel void spread(global const int *in, global int *out, int n) {
    int x = get_global_id(0);
    out[x] = in[mirror(x + 2, n)] - in[mirror(x - 2, n)];   // remark: load contiguous
}
// no-remark: load reversed
// run: global=400 in=[0..400] out=[-1*400] n=400
// expect: out=[0 2 4*396 2 0]

// GivenUnsignedIndexThatWrapsInAnInactiveLaneWhenLoadingThenAccessIsContiguous
kernel void shift(global const int *in, global int *out) {
    uint i = get_global_id(0);
    if (i >= 1u)
        out[i] = in[i - 1u];            // remark: load contiguous, store contiguous
}
// no-remark: gather, scatter
// run: global=200 in=[0..200] out=[-1*200]
// expect: out=[-1 0..199]

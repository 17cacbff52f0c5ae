// GivenFloat4AtListedIndicesWhenLoadingThenEachComesInOnePiece
// remarks-on: avx512
kernel void pick(global const int4 *points, global const int *list, global int *out) {
    size_t i = get_global_id(0);
    if (list[i] >= 0) {
        int4 p = points[list[i]];       // remark: load in pieces
        out[i] = p.x + p.y * p.z;
    }
}
// no-remark: gather
// run: global=100 points=[0..1200] list=[2 -1000000 0 1 1*96] out=[-1*100]
// expect: out=[98 -1 2 34*97]

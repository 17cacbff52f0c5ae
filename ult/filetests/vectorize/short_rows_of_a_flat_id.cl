// GivenFlatIdThatIsDividedIntoShortRowsWhenVectorisingThenGangsFollowTheRows
kernel void pad(global const int *src, global int *dst, int width) {
    int id = get_global_id(0), x = id % width, y = id / width;
    dst[y * (width + 2) + x + 1] = src[id] + 1000 * y;      // remark: store contiguous
}
// no-remark: scatter
// run: global=30 src=[0..30] dst=[-1*48] width=14
// expect: dst=[-1 0..14 -1 -1 1014..1028 -1 -1 2028 2029 -1*13]

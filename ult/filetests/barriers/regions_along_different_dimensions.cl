// GivenRegionsWhoseRowsLieAlongDifferentDimensionsWhenNothingIsSavedThenEachHasItsOwnLanes
// remarks-on: avx2 avx512
kernel void sums(global const uchar *src, global uchar *dst) {
    local uchar tile[16][18];
    int x = get_local_id(0), y = get_local_id(1), top = 16 * get_group_id(1);
    tile[x][y] = src[(top + x) * 100 + y];                  // remark: load contiguous
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x < 15)
        dst[(top + y) * 100 + x] = tile[y][x] + tile[y][x + 1];   // remark: store contiguous
}
// no-remark: gather, scatter
// run: global=16,32 local=16,16 src=[1*1600 0..100 2*1500] dst=[0*3200]
// expect: dst=[2*15 0 _*1584 1..31:2 0 _*84 4*15 _*1485]

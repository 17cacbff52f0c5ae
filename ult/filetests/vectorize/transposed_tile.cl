// GivenRowsOfAGangThatAreNeighboursInMemoryWhenStoringThenTheyAreTransposedInRegisters
// remarks-on: avx512
kernel void transpose(global const int *src, global int *dst) {
    int x = get_global_id(0), y = get_global_id(1);
    local int tile[16][17];
    tile[x][y] = src[y * 16 + x];       // remark: store interleaved
    barrier(CLK_LOCAL_MEM_FENCE);
    dst[y * 16 + x] = tile[y][x];
}
// no-remark: scatter
// run: global=16,16 local=16,16 src=[0..256] dst=[0*256]
// expect: dst=[0..256:16 _*224 15..256:16]

// GivenHaloLoadedByLinearIdWhenVectorisingThenItsRowsNeedNoGather
// remarks-on: avx512
kernel void shift(global const int *in, global int *out, int width) {
    local int tile[18][18];
    int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 16;
    for (int i = y * 16 + x; i < 18 * 18; i += 256)
        tile[i / 18][i % 18] = in[i / 18 * width + left + i % 18];  // remark: store contiguous
    barrier(CLK_LOCAL_MEM_FENCE);
    out[y * 32 + left + x] = tile[y + 2][x + 2] - tile[y][x];
}
// no-remark: gather, scatter
// run: global=32,16 local=16,16 in=[0..612] out=[0*512] width=34
// expect: out=[70*512]

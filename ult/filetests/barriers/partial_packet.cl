// GivenPartialPacketWhenStoringAfterBarrierThenInactiveItemsKeepTheirData
kernel void mirror(global int *data, uint count) {
    local int tile[8];
    size_t i = get_local_id(0);
    tile[i] = data[i];                  // remark: load contiguous, store contiguous
    barrier(CLK_LOCAL_MEM_FENCE);       // remark: saves 0 values per work-item
    size_t last = get_local_size(0) - 1;
    if (i < count)
        data[i] = tile[last - i];       // remark: load reversed, store contiguous
}
// no-remark: gather, scatter
// run: global=6 local=6 data=[1 2 3 4 5 6 -1 -1] count=5
// expect: data=[6 5 4 3 2 6 -1 -1]

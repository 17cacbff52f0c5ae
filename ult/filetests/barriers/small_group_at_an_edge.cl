// GivenGroupRunAsOneGangWhenAnAssumedLimitFallsInsideItThenItsPacketsStayInStep
kernel void mirror(global int *data, int count) {
    local int tile[32];
    int id = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);
    tile[lid] = data[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < count)
        data[id] = tile[size - 1 - lid];
}
// run: global=16 local=8 data=[0..16] count=11
// expect: data=[7..-1:-1 15 14 13 11..16]
// run: global=64 local=32 data=[0..64] count=35
// expect: data=[31..-1:-1 63 62 61 35..64]

// GivenGroupThatIsOneGangWhenItStraddlesALimitThenItsBarrierStillHolds
kernel void mirror(global int *data, int n) {
    local int tile[32];
    int id = get_global_id(0), lid = get_local_id(0);
    tile[lid] = id < n ? data[id] : -1;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[id] = tile[31 - lid];
}
// run: global=64 local=32 data=[0..64] n=40
// expect: data=[31..-1:-1 -1*24 39..31:-1]

// GivenItemsThatReturnBeforeBarrierWhenTheRestGoOnThenTheyStayOff
kernel void swap(global int *data, int n) {
    local int tile[128];
    int id = get_global_id(0), lid = get_local_id(0);
    if (id >= n) return;
    tile[lid] = data[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[id] = tile[lid ^ 1] + 1000;
}
// run: global=384 local=128 data=[0..384] n=130
// expect: data=[_*128 1129 1128 130..384]

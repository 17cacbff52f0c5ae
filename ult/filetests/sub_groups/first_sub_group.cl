// GivenRegionThatOnlyTheFirstSubGroupWorksInWhenChoosingItsGangThenTheOthersAreLeftOut
kernel void scan(global int *data) {
    local int totals[16];
    uint own = get_sub_group_id();
    bool is_odd = data[get_global_id(0)] & 1;
    int upto = sub_group_scan_inclusive_add(1);
    if (get_sub_group_local_id() == 15) totals[own] = upto;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own == 0) totals[get_local_id(0)] = sub_group_scan_exclusive_add(totals[get_local_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_odd) data[get_global_id(0)] = totals[own] + upto;
}
// remark: runs 16 by 1
// run: global=256 local=256 data=[1*255 0]
// expect: data=[1..256 0]

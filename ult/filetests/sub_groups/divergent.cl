// GivenDivergentCodeWhenVotingThenOnlyTheActiveItemsTakePart
kernel void sides(global uint *ballot, global int *rank, global int *first) {
    int i = get_global_id(0);
    if (i % 3 == 0) {
        ballot[i] = sub_group_ballot(i > 0).x;
        rank[i] = sub_group_non_uniform_scan_exclusive_add(1);
    } else {
        ballot[i] = sub_group_ballot_bit_count(sub_group_ballot(1));
        rank[i] = -sub_group_elect();
    }
    if (i >= 5) first[i] = sub_group_broadcast_first(i) + 100 * sub_group_non_uniform_all_equal(i / 16);
}
// run: sides global=8 local=8 ballot=[0*8] rank=[0*8] first=[0*8]
// expect: ballot=[72 5 5 72 5 5 72 5] rank=[0 -1 0 1 0 0 2 0] first=[0*5 105*3]

// Each trip has the items that are still in the loop, and all meet again after it.
kernel void trips(global int *seen, global int *after) {
    int i = get_global_id(0), total = 0;
    for (int trip = 0; trip < seen[i]; trip++) total = 10 * total + sub_group_non_uniform_reduce_add(1);
    seen[i] = total;
    after[i] = sub_group_reduce_add(1);
}
// run: trips global=4 local=4 seen=[0 3 1 2] after=[0*4]
// expect: seen=[0 321 3 32] after=[4*4]

__attribute__((intel_reqd_sub_group_size(8)))
kernel void masks(global uint *masks, global uint *found) {
    uint i = get_global_id(0);
    uint4 ballot = sub_group_ballot(i == 2 || i == 5 || i == 9);
    masks[i] = get_sub_group_gt_mask().x << 8 | get_sub_group_le_mask().x;
    found[i] = 1000 * sub_group_ballot_find_msb(ballot) + 100 * sub_group_ballot_find_lsb(ballot) +
               10 * sub_group_ballot_exclusive_scan(ballot) + sub_group_inverse_ballot(ballot);
}
// run: masks global=11 local=11 masks=[0*11] found=[0*11]
// expect: masks=[0xfe01 0xfc03 0xf807 0xf00f 0xe01f 0xc03f 0x807f 0xff 0xfe01 0xfc03 0xf807]
// expect: found=[5200 5200 5201 5210 5210 5211 5220 5220 1100 1101 1110]

// GivenPartialSubGroupWhenReducingAndScanningThenOnlyItsItemsCount
kernel void sums(global int *total, global int *upto, global int *before) {
    int i = get_global_id(0);
    total[i] = sub_group_reduce_add(i);
    upto[i] = sub_group_scan_inclusive_add(2);
    before[i] = sub_group_scan_exclusive_max(i);
}
// run: sums global=20 local=20 total=[0*20] upto=[0*20] before=[0*20]
// expect: total=[120*16 70*4] upto=[2..34:2 2..10:2] before=[-2147483648 0..15 -2147483648 16..19]

kernel void narrow(global char *least, global ushort *product, global uchar *bits) {
    int i = get_global_id(0);
    least[i] = sub_group_scan_exclusive_min(least[i]);
    product[i] = sub_group_non_uniform_scan_inclusive_mul(product[i]);
    bits[i] = sub_group_non_uniform_scan_exclusive_and(bits[i]);
}
// run: narrow global=4 local=4 least=[5 -7 9 -100] product=[300*4] bits=[0xf7 0x3f 1 0]
// expect: least=[127 5 -7 -7] product=[300 24464 64704 12544] bits=[255 0xf7 0x37 1]

__attribute__((intel_reqd_sub_group_size(32)))
kernel void wide(global long *sum, global double *most) {
    int i = get_global_id(0);
    sum[i] = sub_group_scan_inclusive_add(1L << 32) >> 32;
    most[i] = sub_group_reduce_max(most[i]);
}
// run: wide global=40 local=40 sum=[0*40] most=[0..31 nan -8..0]
// expect: sum=[1..33 1..9] most=[30*32 -1*8]

kernel void clusters(global uint *pairs, global float *least, global int *odd) {
    int i = get_global_id(0);
    pairs[i] = sub_group_clustered_reduce_add(i, 2);
    least[i] = sub_group_clustered_reduce_min(least[i], 4);
    odd[i] = sub_group_clustered_reduce_logical_xor(i % 3, 8);
}
// run: clusters global=16 local=16 pairs=[0*16] least=[16..0:-1] odd=[0*16]
// expect: pairs=[1 1 5 5 9 9 13 13 17 17 21 21 25 25 29 29] least=[13*4 9*4 5*4 1*4] odd=[1*16]

// The halves of the sub-group meet first, so the large values cancel before a small one joins.
kernel void order(global float *x) { x[get_global_id(0)] = sub_group_reduce_add(x[get_global_id(0)]); }
// run: order global=16 local=16 x=[1e20 1*7 -1e20 1*7]
// expect: x=[14*16]

kernel void chosen(global int *sum, uint cluster) {
    sum[get_global_id(0)] = sub_group_clustered_reduce_add((int)get_global_id(0), cluster);
}
// run: chosen global=48 local=48 sum=[0*48] cluster=8
// expect: sum=[28*8 92*8 156*8 220*8 284*8 348*8]

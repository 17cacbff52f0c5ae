// GivenAtomicsOnOneAddressWhenVectorisingThenLanesAreCombinedFirst
// remarks-on: avx2 avx512
kernel void tally(global int *totals, global int *seen) {
    int i = get_global_id(0);
    if (i % 3 == 0) {
        seen[atomic_inc(&totals[0])] = 1;  // remark: atomic combined
        atomic_max(&totals[1], i);         // remark: atomic combined
    }
}
// run: global=300 totals=[0 -5] seen=[0*101]
// expect: totals=[100 297] seen=[1*100 0]

// GivenManyAtomicsOnFewBinsWhenNoResultIsUsedThenBinsKeepTheirOldCountsAndGainTheNew
kernel void count(global const uint *values, global uint *bins, global int *least) {
    uint value = values[get_global_id(0)];
    atomic_inc(&bins[value % 4]);                   // remark: atomic per lane
    atomic_min(&least[value & 1], (int)value - 9);
}
// run: global=2048 values=[0..2048] bins=[1 2 3 4 5] least=[0 -100 7]
// expect: bins=[513 514 515 516 5] least=[-9 -100 7]

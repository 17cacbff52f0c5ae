// GivenSwitchWithRangesAndFallThroughWhenItemsDivergeThenEachTakesItsCase
kernel void k(global int *out) {
    int id = get_global_id(0), sum = 0;
    for (int round = 0; round < 2; round++) {
        switch (id - 2) {
        case -2: sum += 1;
        case -1: sum += 10; break;
        default: sum += 100;
        case 1: continue;
        case 3 ... 4: sum += 1000;
            if (round) {
        case 6: sum += 5;
            }
        }
        sum += 20000;
    }
    out[id] = sum;
}
// run: global=9 out=[0*9]
// expect: out=[40022 40020 200 0 200 42005 42005 200 40010]

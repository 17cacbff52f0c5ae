// GivenReturnFromInnerLoopWhenOtherItemsGoOnThenEachGetsItsOwnResult
kernel void find(global int *out, int n) {
    int id = get_global_id(0);
    for (int a = 0; a < n; a++)
        for (int b = 0; b <= (id & 15); b++) {
            if (b == 3) continue;
            if (a * b == id) { out[id] = 100 * a + b; return; }
        }
    out[id] = -1;
}
// run: global=140 out=[0*140] n=9
// run: global=7 out=[0*7] n=3
// expect: out=[0 101 102 -1 104 105 106]

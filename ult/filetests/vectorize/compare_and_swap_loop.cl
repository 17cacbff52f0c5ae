// GivenItemsThatRetryOneSwapWhenRunningThenEveryUpdateLands
kernel void add(volatile global int *total) {
    int seen;
    do seen = *total;
    while (atomic_cmpxchg(total, seen, seen + 2) != seen);
}
// run: global=500 local=100 total=[0]
// expect: total=[1000]

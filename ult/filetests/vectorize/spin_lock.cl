// GivenLockSharedByItemsWhenRunningThenEveryItemGetsItsTurn
kernel void enter(volatile global int *lock, volatile global int *count) {
    while (atomic_cmpxchg(lock, 0, 1) != 0) {}
    *count += 1;
    atomic_xchg(lock, 0);
}
// remark: runs 1 by 1
// run: global=100 local=50 lock=[0] count=[0]
// expect: count=[100]

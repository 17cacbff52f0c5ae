// GivenSubGroupsThatWaitForLaterOnesWhenRunningThenAllMakeProgress
// options: -cl-std=CL3.0
// Each sub-group waits for the one after it, with values in lanes and in private memory.
void relay(local atomic_int *turn, global int *out) {
    int i = get_global_id(0), kept[4], ticket = 0;
    for (int k = 0; k < 4; k++) kept[(k + i) % 4] = i;
    if (get_local_id(0) == 0) atomic_init(turn, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    int own = get_num_sub_groups() - 1 - get_sub_group_id();
    if (sub_group_elect()) {
        while (atomic_load(turn) != own) {}
        ticket = atomic_fetch_add(turn, 1);
    }
    ticket = sub_group_reduce_max(ticket);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = 1000 * atomic_load(turn) + 100 * ticket + kept[out[i]];
}

kernel void usual(global int *out) {
    local atomic_int turn;
    relay(&turn, out);
}
// remark: in turns
// run: usual global=80 local=40 out=[1*80]
// expect: out=[3200..3216 3116..3132 3032..3040 3240..3256 3156..3172 3072..3080]

__attribute__((intel_reqd_sub_group_size(8)))
kernel void narrow(global int *out) {
    local atomic_int turn;
    relay(&turn, out);
}
// run: narrow global=30 local=20 out=[2*30]
// expect: out=[3200..3208 3108..3116 3016..3020 2120..2128 2028 2029]

// One item of each sub-group takes a lock, and all of them work while it is held.
kernel void locked(global atomic_int *lock, global atomic_int *count) {
    if (sub_group_elect())
        while (atomic_exchange(lock, 1)) {}
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    int before = sub_group_broadcast(atomic_load(count), 0), sum = sub_group_reduce_add(1);
    if (sub_group_elect()) {
        atomic_store(count, before + sum);
        atomic_store(lock, 0);
    }
}
// run: locked global=10,10 local=10,5 lock=[0] count=[0]
// expect: lock=[0] count=[100]

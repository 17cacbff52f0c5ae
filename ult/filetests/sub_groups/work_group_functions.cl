// GivenManyOrPartialSubGroupsWhenTheWholeGroupCombinesThenEveryItemCountsOnce
// options: -cl-std=CL3.0
void combine(global int *before, global int *upto, global int *total) {
    int i = get_global_linear_id();
    before[i] = work_group_scan_exclusive_add(1);
    upto[i] = work_group_scan_inclusive_min(-i);
    total[i] = work_group_reduce_add(i) + work_group_any(i == 2);
}

kernel void usual(global int *before, global int *upto, global int *total) { combine(before, upto, total); }
// run: usual global=25,23 local=25,23 before=[0*575] upto=[0*575] total=[0*575]
// expect: before=[0..575] upto=[0..-575:-1] total=[165026*575]
// run: usual global=5 local=3 before=[0*5] upto=[0*5] total=[0*5]
// expect: before=[0 1 2 0 1] upto=[0..-5:-1] total=[4*3 7*2]

__attribute__((intel_reqd_sub_group_size(8)))
kernel void narrow(global int *before, global int *upto, global int *total) { combine(before, upto, total); }
// run: narrow global=4096 local=4096 before=[0*4096] upto=[0*4096] total=[0*4096]
// expect: before=[0..4096] upto=[0..-4096:-1] total=[8386561*4096]

// Every item takes the lock, which would never be released in lock step.
kernel void locked(global atomic_int *lock, global atomic_int *count, global int *total) {
    while (atomic_exchange(lock, 1)) {}
    atomic_store(count, atomic_load(count) + 1);
    atomic_store(lock, 0);
    total[get_global_id(0)] = work_group_reduce_add(2);
}
// run: locked global=40 local=20 lock=[0] count=[0] total=[0*40]
// expect: count=[40] total=[40*40]

kernel void retried(global atomic_int *sum) {
    int total = work_group_reduce_add(1);
    if (get_local_id(0) == 0) {
        int seen = atomic_load(sum);
        while (!atomic_compare_exchange_weak(sum, &seen, seen + total)) {}
    }
}
// run: retried global=200 local=100 sum=[5]
// expect: sum=[205]

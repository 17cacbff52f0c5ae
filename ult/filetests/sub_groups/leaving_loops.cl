// GivenItemsThatLeaveALoopInDifferentTripsWhenReducingOnTheWayOutThenEachTripIsApart
kernel void by_break(global int *key) {
    int i = get_global_id(0), own = key[i];
    for (;;) {
        if (sub_group_broadcast_first(own) == own) {
            key[i] = sub_group_non_uniform_reduce_add(1);
            break;
        }
    }
}
// run: by_break global=6 local=6 key=[7 8 7 9 7 8]
// expect: key=[3 2 3 1 3 2]

kernel void by_flag(global int *key) {
    int i = get_global_id(0), own = key[i];
    bool done = false;
    do {
        if (sub_group_broadcast_first(own) == own) {
            key[i] = sub_group_non_uniform_reduce_add(1);
            done = true;
        }
    } while (!done);
}
// run: by_flag global=6 local=6 key=[7 8 7 9 7 8]
// expect: key=[3 2 3 1 3 2]

int peers(int own) {
    for (int trip = 0; trip < 3; trip++)
        if (trip == own) return sub_group_non_uniform_reduce_add(1);
    return 0;
}

kernel void by_return(global int *key) {
    int i = get_global_id(0);
    key[i] = 10 * peers(key[i]) + peers(i / 4);
}
// run: by_return global=6 local=6 key=[0 1 0 2 0 5]
// expect: key=[34 14 34 14 32 2]

kernel void after_inner_loop(global int *key, constant int *trips) {
    int i = get_global_id(0), own = key[i], total = 0;
    for (;;) {
        if (sub_group_broadcast_first(own) == own) {
            for (int trip = 0; trip < *trips; trip++) total += sub_group_non_uniform_reduce_add(1);
            break;
        }
    }
    key[i] = total;
}
// run: after_inner_loop global=6 local=6 key=[7 8 7 9 7 8] trips=[2]
// expect: key=[6 4 6 2 6 4]

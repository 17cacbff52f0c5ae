// GivenNestedLoopsOfShufflesWhenTheirCountersArePowersOfTwoThenEveryIndexIsConstant
kernel void sort(global int *keys) {
    int key = keys[get_global_id(0)];
    uint lane = get_sub_group_local_id();
    for (uint size = 2; size <= 16; size *= 2) {
        for (uint distance = size / 2; distance > 0; distance /= 2) {
            int other = sub_group_shuffle_xor(key, distance);       // remark: shuffle constant
            key = ((lane & size) == 0) == ((lane & distance) == 0) ? min(key, other) : max(key, other);
        }
    }
    keys[get_global_id(0)] = key;
}
// no-remark: by index
// run: global=32 local=32 keys=[16..0:-1 3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3]
// expect: keys=[1..17 1 1 2 3 3 3 4 5 5 5 6 7 8 9 9 9]

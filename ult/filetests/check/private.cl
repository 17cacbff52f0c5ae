// GivenPrivateArraysThatTheOptimiserWouldDissolveWhenIndexedOutOfBoundsThenItIsReported
int sum(int *values, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += values[i];
    return total;
}

kernel void helper(global int *out, int count) {
    int few[3] = {1, 2, 3}, more[4] = {1, 2, 3, 4};
    out[get_global_id(0)] = sum(few, count) + sum(more, 4);
}

int last_of(int x) {
    int window[4];
    for (int i = 0; i <= 4; i++) window[i] = x + i;
    return window[3];
}

kernel void off_by_one(global int *out) {
    *out = last_of(1) + last_of(2);
}

kernel void never_read(global const int *index) {
    int unused[2];
    unused[index[get_global_id(0)]] = 1;
}

kernel void scalar(global int *out) {
    int one = 1;
    *out = (&one)[1];
}

kernel void either(global int *out) {
    int small[2] = {1, 2}, large[6] = {1, 2, 3, 4, 5, 6};
    out[get_global_id(0)] = (get_global_id(0) == 9 ? small : large)[5];
}

// run: helper global=20 out=[0*20] count=3
// expect: out=[16*20]
// run: helper global=20 out=[0*20] count=4
// report: <source>:4: out of bounds: work-item 0 reads 4 bytes at offset 12 of private variable "few", which has 12 bytes
// run: off_by_one global=1 out=[0]
// report: <source>:15: out of bounds: work-item 0 writes 4 bytes at offset 16 of private variable "window"
// run: never_read global=7 index=[0 1 0 1 0 2 1]
// report: work-item 5 writes 4 bytes at offset 8 of private variable "unused"
// run: scalar global=1 out=[0]
// report: at offset 4 of private variable "one"
// run: either global=9 out=[0*9]
// expect: out=[6*9]
// run: either global=10 out=[0*10]
// report: work-item 9 reads 4 bytes at offset 20 of private variable "small"

// GivenJumpIntoALoopWhenItemsDivergeThenEachFollowsItsOwnPath
kernel void k(global int *out) {
    int id = get_global_id(0), left = id, sum = 0;
    if (id & 1) goto middle;
    do {
        sum += 10;
    middle:
        sum += 1;
        if (sum > 40) goto done;
    } while (left-- > 0);
    sum = -sum;
done:
    out[id] = sum;
}
// run: global=6 out=[0*6]
// expect: out=[-11 -12 -33 -34 44 45]

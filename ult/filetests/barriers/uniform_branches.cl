// GivenBarriersInBothArmsOfABranchWhenGroupsTakeDifferentArmsThenEachGroupGetsItsOwnResult
kernel void turn(global int *data, global const int *choices) {
    local int tile[21];
    int lid = get_local_id(0), value = data[get_global_id(0)], choice = choices[get_group_id(0)];
    if (choice == 1) {
        tile[lid] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = tile[20 - lid];
    } else if (choice == 2) {
        tile[(lid + 1) % 21] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = tile[lid];
    }
    data[get_global_id(0)] = value;
}
// run: global=63 local=21 data=[0..63] choices=[1 0 2]
// expect: data=[20..-1:-1 21..42 62 42..62]

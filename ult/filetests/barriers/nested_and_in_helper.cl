// GivenBarriersInAHelperInNestedLoopsWhenWholeGroupsHaveReturnedThenTheRestRotateTheirValues
int from_neighbour(local int *tile, int value) {
    tile[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = tile[(get_local_id(0) + 1) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void turn(global int *data, global const int *rounds, local int *tile) {
    if (get_group_id(0) == 0) return;
    int value = data[get_global_id(0)];
    for (int outer = 0; outer < rounds[0]; outer++)
        for (int inner = 0; inner < rounds[1]; inner++)
            if (inner != outer) value = from_neighbour(tile, value);
    data[get_global_id(0)] = value;
}
// run: global=250 local=125 data=[0..250] rounds=[2 3] tile=500
// expect: data=[0..125 129..250 125..129]

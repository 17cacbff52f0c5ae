// GivenRowAndColumnFromOneIdWhenLoadingThenNoGatherIsMade
kernel void add_bias(global int *data, global const int *bias, int width) {
    int i = get_global_id(0);
    data[i] += bias[i % width] + i / width;  // remark: load contiguous
}
// no-remark: gather
// run: global=3000 data=[0*3000] bias=[0..1000] width=1000
// expect: data=[0..1000 1..1001 2..1002]

// GivenConditionOnPointersWhoseHalfFoldsAwayWhenJoiningTheHalvesThenBothAreDefined
kernel void sum(global const int *in, global int *out) {
    int x = get_global_id(0), id = get_global_id(1) * 4 + x, total = 0;
    for (global const int *p = in + 20 - id, *end = p + 1; p < end; p++)
        total = total * 31 + in[x];
    out[id] = total;
}
// run: global=4,3 in=[0..32] out=[9*13]
// expect: out=[0..4 0..4 0..4 9]

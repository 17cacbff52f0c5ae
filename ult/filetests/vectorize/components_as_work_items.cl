// GivenVectorsWhoseComponentsNeverMeetWhenSummingInALoopThenEachIsAWorkItem
kernel void sum(global const int4 *rows, global const int *weights, global int4 *out, int count) {
    int4 total = 0;
#pragma unroll 1
    for (int k = 0; k < count; k++)
        total += weights[k] * rows[k * 8 + get_global_id(0)];   // remark: load contiguous
    out[get_global_id(0)] = total + (int4)(1, 2, 3, 4);
}
// no-remark: interleaved
// run: global=8 rows=[0..64] weights=[1 10] out=[0*32] count=2
// expect: out=[321 333 345 357 _*27 665]

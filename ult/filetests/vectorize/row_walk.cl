// GivenEachItemWalkingItsOwnRowWhenVectorisingThenRowsAreTransposed
// remarks-on: avx512
kernel void sum_rows(global const int *matrix, global int *sums, int width) {
    int row = get_global_id(0), sum = 0;
    for (int k = 0; k < width; k++)
        sum += matrix[row * width + k]; // remark: load interleaved
    sums[row] = sum;
}
// run: global=64 matrix=[0..19200] sums=[0*64] width=300
// expect: sums=[44850..5800000:90000]

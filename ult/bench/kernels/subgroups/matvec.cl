// A matrix times a vector, a sub-group to a row, summed by shuffling down.
//! small rows=256 columns=512
//! large rows=4*K columns=4*K
//! in matrix = float(rows, columns) random(-1, 1)
//! in x = float(columns) random(-1, 1)
//! out y = float(rows)
//! run matvec(matrix, x, y, int(columns)) global(16, rows) local(16, 8)
//! tolerance 0.0001
//! flops 2*rows*columns
//! options -cl-std=CL3.0

__attribute__((intel_reqd_sub_group_size(16)))
kernel void matvec(global const float *matrix, global const float *x, global float *y, int columns) {
    int row = get_global_id(1), lane = get_sub_group_local_id();
    float sum = 0.0f;
    for (int k = lane; k < columns; k += 16) sum += matrix[row * columns + k] * x[k];
    for (int offset = 8; offset > 0; offset /= 2) sum += sub_group_shuffle_down(sum, offset);
    if (lane == 0) y[row] = sum;
}

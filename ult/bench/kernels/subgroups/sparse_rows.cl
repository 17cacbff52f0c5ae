// A sparse matrix times a vector, a sub-group to a row of about 48 entries.
//! small rows=1*K
//! large rows=64*K
//! in starts = int(rows+1) ramp(48, 40)
//! in columns = int(rows*48+64) random(0, rows)
//! in entries = float(rows*48+64) random(-1, 1)
//! in x = float(rows) random(-1, 1)
//! out y = float(rows)
//! run multiply(starts, columns, entries, x, y) global(rows*16) local(128)
//! tolerance 0.0001
//! options -cl-std=CL3.0

__attribute__((intel_reqd_sub_group_size(16)))
kernel void multiply(global const int *starts, global const int *columns,
                     global const float *entries, global const float *x, global float *y) {
    int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    float sum = 0.0f;
    for (int i = starts[row] + get_sub_group_local_id(); i < starts[row + 1]; i += get_sub_group_size())
        sum += entries[i] * x[columns[i]];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0) y[row] = sum;
}

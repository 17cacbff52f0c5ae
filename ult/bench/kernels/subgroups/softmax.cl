// The softmax of each row of a matrix, a sub-group to a row.
//! small rows=256
//! large rows=16*K
//! let width=256
//! in logits = float(rows, width) random(-8, 8)
//! out shares = float(rows, width)
//! run softmax(logits, shares, int(width)) global(rows*16) local(64)
//! tolerance 0.00001
//! options -cl-std=CL3.0

__attribute__((intel_reqd_sub_group_size(16)))
kernel void softmax(global const float *logits, global float *shares, int width) {
    int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    int lane = get_sub_group_local_id(), lanes = get_sub_group_size();
    logits += row * width;
    shares += row * width;

    float most = -INFINITY;
    for (int i = lane; i < width; i += lanes) most = fmax(most, logits[i]);
    most = sub_group_reduce_max(most);

    float sum = 0.0f;
    for (int i = lane; i < width; i += lanes) {
        float share = exp(logits[i] - most);
        shares[i] = share;
        sum += share;
    }
    sum = sub_group_reduce_add(sum);

    for (int i = lane; i < width; i += lanes) shares[i] /= sum;
}

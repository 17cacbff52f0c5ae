// A softmax with a group for each row, and two reductions through one helper.
//! small rows=96 cols=1000
//! large rows=4096 cols=1000
//! in logits = float(rows, cols) random(-6, 6)
//! out odds = float(rows, cols)
//! run softmax(logits, odds, int(cols), local(4*128)) global(128*rows) local(128)
//! tolerance 0.0001

float combine(float value, bool maximum, __local float *scratch)
{
    int lid = get_local_id(0);
    scratch[lid] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
        if (lid < s)
            scratch[lid] = maximum ? fmax(scratch[lid], scratch[lid + s]) : scratch[lid] + scratch[lid + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float result = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return result;
}

__kernel void softmax(__global const float *logits, __global float *odds, int cols,
                      __local float *scratch)
{
    const int first = get_local_id(0), step = get_local_size(0);
    logits += get_group_id(0) * cols;
    odds += get_group_id(0) * cols;

    float top = -INFINITY;
    for (int j = first; j < cols; j += step)
        top = fmax(top, logits[j]);
    top = combine(top, true, scratch);

    float sum = 0.0f;
    for (int j = first; j < cols; j += step) {
        odds[j] = exp(logits[j] - top);
        sum += odds[j];
    }
    float scale = 1.0f / combine(sum, false, scratch);
    for (int j = first; j < cols; j += step)
        odds[j] *= scale;
}

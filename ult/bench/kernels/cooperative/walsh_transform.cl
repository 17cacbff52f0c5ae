// A Walsh-Hadamard transform of each block, whose length is an argument, two values to an item.
//! small n=64*K
//! large n=4*M
//! inout data = float(n) random(-1, 1)
//! run walsh(data, local(4*512), int(9)) global(n/2) local(256)
//! tolerance 0.0001

__kernel void walsh(__global float *data, __local float *block, int log_length) {
    const int length = 1 << log_length, pos = get_local_id(0);
    data += get_group_id(0) << log_length;
    event_t fetched = async_work_group_copy(block, data, length, 0);
    wait_group_events(1, &fetched);
    for (int stride = length >> 1; stride > 0; stride >>= 1) {
        int low = pos & (stride - 1), i = ((pos - low) << 1) + low;
        float a = block[i], b = block[i + stride];
        block[i] = a + b;
        block[i + stride] = a - b;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = pos; i < length; i += get_local_size(0)) data[i] = block[i];
}

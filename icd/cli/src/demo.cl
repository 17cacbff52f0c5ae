// Without contraction each operation rounds as it does in Rust, so the host can check every count.
#pragma OPENCL FP_CONTRACT OFF

kernel void escape_time(global uchar *counts, float2 corner, float step)
{
    int column = get_global_id(0), row = get_global_id(1);
    float cx = corner.x + column * step, cy = corner.y + row * step;
    float x = 0.0f, y = 0.0f;
    int count = 0;
    while (count < 255 && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        count++;
    }
    counts[row * get_global_size(0) + column] = count;
}

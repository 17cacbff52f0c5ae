// A batch of 256-point Stockham FFTs in local memory, with a table of twiddle factors.
//! small batch=128
//! large batch=6*K
//! in signal = float(batch, 256, 2) random(-1, 1)
//! in twiddle = float(128, 2) random(-1, 1)
//! out spectrum = float(batch, 256, 2)
//! run fft(signal, twiddle, spectrum) global(batch*128) local(128)
//! tolerance 0.0001
//! flops batch*5*256*8

#define N 256

inline float2 cmul(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

kernel void fft(global const float2 *signal, constant float2 *twiddle, global float2 *spectrum)
{
    local float2 data[N];
    const int lid = get_local_id(0), base = get_group_id(0) * N;
    data[lid] = signal[base + lid];
    data[lid + N / 2] = signal[base + lid + N / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = 1; span < N; span *= 2) {
        int k = lid & (span - 1);
        float2 even = data[lid];
        float2 odd = cmul(data[lid + N / 2], twiddle[k * (N / 2 / span)]);
        barrier(CLK_LOCAL_MEM_FENCE);
        int out = 2 * (lid - k) + k;
        data[out] = even + odd;
        data[out + span] = even - odd;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    spectrum[base + lid] = data[lid];
    spectrum[base + lid + N / 2] = data[lid + N / 2];
}

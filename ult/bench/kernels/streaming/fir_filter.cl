// A finite impulse response filter on complex samples, with a tap count that is an argument.
//! small n=16*K
//! large n=1*M
//! in signal = float(n+64, 2) random(-1, 1)
//! in taps = float(63) random(-0.1, 0.1)
//! out filtered = float(n, 2)
//! run fir(signal, taps, uint(63), filtered) global(n)
//! tolerance 0.0001
//! flops 4*63*n

kernel void fir(global const float2 *signal, constant float *taps, uint count, global float2 *filtered) {
    uint i = get_global_id(0);
    float2 sum = 0.0f;
    for (uint k = 0; k < count; k++)
        sum += taps[k] * signal[i + count - 1 - k];
    filtered[i] = sum;
}

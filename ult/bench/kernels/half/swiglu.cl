// A gated SiLU on halves, eight to an item.
//! small n=64*K
//! large n=8*M
//! in gate = half(n) random(-4, 4)
//! in up = half(n) random(-2, 2)
//! out dst = half(n)
//! run swiglu(gate, up, dst) global(n/8) local(64)
//! tolerance 0.003

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void swiglu(global const half *gate, global const half *up, global half *dst) {
    const size_t i = get_global_id(0);
    half8 x = vload8(i, gate);
    vstore8(x / (1.0h + exp(-x)) * vload8(i, up), i, dst);
}

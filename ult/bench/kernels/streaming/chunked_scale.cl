// Each item scales its own run of 64 elements.
//! small n=64*K
//! large n=4*M
//! in a = float(n) random(-1, 1)
//! out c = float(n)
//! run scale(a, c, int(64), float(1.5)) global(n/64) local(64)

kernel void scale(global const float *a, global float *c, int each, float f) {
    int start = get_global_id(0) * each;
    for (int i = start; i < start + each; i++) c[i] = a[i] * f;
}

// A histogram of bytes, with one global atomic for each.
//! small n=128*K
//! large n=4*M
//! in bytes = uchar(n) bits()
//! inout bins = uint(256)
//! run histogram(bytes, bins, uint(n)) global(n) local(256)

__kernel void histogram(__global const uchar *bytes, __global uint *bins, uint n) {
    uint i = get_global_id(0);
    if (i < n) atomic_inc(&bins[bytes[i]]);
}

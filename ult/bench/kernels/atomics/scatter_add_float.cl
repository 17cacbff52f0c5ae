// Adds floats into random slots with a compare-and-swap loop.
//! small n=50000 slots=4096
//! large n=1500000 slots=1*M
//! in slot = uint(n) random(0, slots)
//! in values = float(n) random(0, 1)
//! inout sums = float(slots)
//! run scatter_add(slot, values, sums, uint(n)) global(n) local(64)
//! tolerance 0.00001

void add_float(volatile __global float *address, float value)
{
    union { uint bits; float number; } seen, wanted;
    do {
        seen.number = *address;
        wanted.number = seen.number + value;
    } while (atomic_cmpxchg((volatile __global uint *)address, seen.bits, wanted.bits) != seen.bits);
}

__kernel void scatter_add(__global const uint *slot, __global const float *values,
                          __global float *sums, uint n)
{
    size_t i = get_global_id(0);
    if (i < n)
        add_float(sums + slot[i], values[i]);
}

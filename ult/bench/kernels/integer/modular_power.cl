// Square-and-multiply with 64-bit products and a modulus that is an argument.
//! small n=4*K
//! large n=128*K
//! in bases = uint(n) bits()
//! in exponents = uint(n) bits()
//! out powers = uint(n)
//! run power(bases, exponents, uint(998244353), powers) global(n)

__kernel void power(__global const uint *bases, __global const uint *exponents, uint modulus,
                    __global uint *powers)
{
    int i = get_global_id(0);
    ulong base = bases[i] % modulus, result = 1;
    for (uint e = exponents[i]; e != 0; e >>= 1) {
        if (e & 1)
            result = result * base % modulus;
        base = base * base % modulus;
    }
    powers[i] = (uint)result;
}

// The Philox 4x32-10 counter-based generator.
//! small n=32*K
//! large n=3*M
//! out numbers = uint(n, 4)
//! run philox(numbers, uint(2024, 77)) global(n) local(256)

uint4 philox_round(uint4 c, uint2 key)
{
    const uint m0 = 0xD2511F53u, m1 = 0xCD9E8D57u;
    return (uint4)(mul_hi(m1, c.z) ^ c.y ^ key.x, m1 * c.z, mul_hi(m0, c.x) ^ c.w ^ key.y, m0 * c.x);
}

kernel void philox(global uint4 *numbers, uint2 key)
{
    uint4 counter = (uint4)((uint)get_global_id(0), 0, 0, 0);
    for (int i = 0; i < 10; i++) {
        counter = philox_round(counter, key);
        key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    numbers[get_global_id(0)] = counter;
}

// The length of each number's Collatz sequence, in 64 bits.
//! small n=8000
//! large n=200000
//! out steps = uint(n)
//! run collatz(steps, ulong(1000000)) global(n) local(64)

kernel void collatz(global uint *steps, ulong first)
{
    ulong value = first + get_global_id(0);
    uint count = 0;
    while (value != 1) {
        if (value & 1)
            value = 3 * value + 1;
        else
            value >>= 1;
        count++;
    }
    steps[get_global_id(0)] = count;
}

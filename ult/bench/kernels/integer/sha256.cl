// One SHA-256 compression for each item, with the message schedule in a private array.
//! small n=4*K
//! large n=256*K
//! in blocks = uint(n, 16) bits()
//! in constants = uint(64) bits()
//! out digests = uint(n, 8)
//! run compress(blocks, constants, digests) global(n) local(64)

#define ROTR(x, n) rotate((x), (uint)(32 - (n)))

__kernel void compress(__global const uint *blocks, __constant uint *constants,
                       __global uint *digests)
{
    const uint id = get_global_id(0);
    const uint initial[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                             0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    uint w[64];
    for (int t = 0; t < 16; t++)
        w[t] = blocks[id * 16 + t];
    for (int t = 16; t < 64; t++) {
        uint s0 = ROTR(w[t - 15], 7) ^ ROTR(w[t - 15], 18) ^ (w[t - 15] >> 3);
        uint s1 = ROTR(w[t - 2], 17) ^ ROTR(w[t - 2], 19) ^ (w[t - 2] >> 10);
        w[t] = w[t - 16] + s0 + w[t - 7] + s1;
    }

    uint a = initial[0], b = initial[1], c = initial[2], d = initial[3];
    uint e = initial[4], f = initial[5], g = initial[6], h = initial[7];
    for (int t = 0; t < 64; t++) {
        uint t1 = h + (ROTR(e, 6) ^ ROTR(e, 11) ^ ROTR(e, 25)) + ((e & f) ^ (~e & g))
                + constants[t] + w[t];
        uint t2 = (ROTR(a, 2) ^ ROTR(a, 13) ^ ROTR(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g; g = f; f = e; e = d + t1;
        d = c; c = b; b = a; a = t1 + t2;
    }
    const uint state[8] = {a, b, c, d, e, f, g, h};
    for (int k = 0; k < 8; k++)
        digests[id * 8 + k] = initial[k] + state[k];
}

// A permutation of twenty-five 64-bit words.
//! small n=2*K
//! large n=64*K
//! in seed = ulong(n) bits()
//! out digest = ulong(n, 4)
//! run sponge(seed, digest) global(n) local(64)

constant int turn[24] = {1,3,6,10,15,21,28,36,45,55,2,14,27,41,56,8,25,43,62,18,39,61,20,44};
constant int place[24] = {10,7,11,17,18,3,5,16,8,21,24,4,15,23,19,13,12,2,20,14,22,9,6,1};
kernel void sponge(global const ulong *seed, global ulong *digest) {
    size_t id = get_global_id(0);
    ulong s[25], c[5];
    for (int i = 0; i < 25; i++) s[i] = 0;
    s[0] = seed[id]; s[1] = 6; s[16] = 1UL << 63;
    for (int round = 0; round < 24; round++) {
        for (int i = 0; i < 5; i++) c[i] = s[i] ^ s[i + 5] ^ s[i + 10] ^ s[i + 15] ^ s[i + 20];
        for (int i = 0; i < 5; i++) {
            ulong t = c[(i + 4) % 5] ^ rotate(c[(i + 1) % 5], 1UL);
            for (int j = 0; j < 25; j += 5) s[j + i] ^= t;
        }
        ulong t = s[1];
        for (int i = 0; i < 24; i++) { int j = place[i]; ulong u = s[j]; s[j] = rotate(t, (ulong)turn[i]); t = u; }
        for (int j = 0; j < 25; j += 5) {
            for (int i = 0; i < 5; i++) c[i] = s[j + i];
            for (int i = 0; i < 5; i++) s[j + i] ^= ~c[(i + 1) % 5] & c[(i + 2) % 5];
        }
        s[0] ^= 0x9E3779B97F4A7C15UL * (round + 1);
    }
    for (int i = 0; i < 4; i++) digest[id * 4 + i] = s[i];
}

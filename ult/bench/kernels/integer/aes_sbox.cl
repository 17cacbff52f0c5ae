// Ten rounds of a cipher on a private state of 16 bytes, with a byte table.
//! small n=4*K
//! large n=256*K
//! in plain = uchar(n, 16) bits()
//! in sbox = uchar(256) bits()
//! in keys = uchar(176) bits()
//! out cipher = uchar(n, 16)
//! run encrypt(plain, sbox, keys, cipher) global(n) local(64)

uchar twice(uchar x) { return (x << 1) ^ ((x >> 7) * 0x1b); }
kernel void encrypt(global const uchar *plain, constant uchar *sbox, constant uchar *keys, global uchar *cipher) {
    size_t id = get_global_id(0);
    uchar s[16], t[16];
    for (int i = 0; i < 16; i++) s[i] = plain[id * 16 + i] ^ keys[i];
    for (int round = 1; round <= 10; round++) {
        for (int i = 0; i < 16; i++) t[i] = sbox[s[(i + 4 * (i % 4)) % 16]];
        for (int c = 0; c < 16; c += 4) {
            uchar all = t[c] ^ t[c + 1] ^ t[c + 2] ^ t[c + 3];
            for (int i = 0; i < 4; i++)
                s[c + i] = (round < 10 ? t[c + i] ^ all ^ twice(t[c + i] ^ t[c + (i + 1) % 4]) : t[c + i]) ^ keys[round * 16 + c + i];
        }
    }
    for (int i = 0; i < 16; i++) cipher[id * 16 + i] = s[i];
}

// SipHash-2-4 of 32-byte messages: 64-bit additions and rotations through a helper.
//! small n=16*K
//! large n=1*M
//! in messages = ulong(n, 4) bits()
//! out hashes = ulong(n)
//! run siphash(messages, ulong(1234567), ulong(7654321), hashes) global(n)

void sip_round(ulong *v)
{
    v[0] += v[1]; v[1] = rotate(v[1], 13UL) ^ v[0]; v[0] = rotate(v[0], 32UL);
    v[2] += v[3]; v[3] = rotate(v[3], 16UL) ^ v[2];
    v[0] += v[3]; v[3] = rotate(v[3], 21UL) ^ v[0];
    v[2] += v[1]; v[1] = rotate(v[1], 17UL) ^ v[2]; v[2] = rotate(v[2], 32UL);
}

void absorb(ulong *v, ulong word)
{
    v[3] ^= word;
    sip_round(v);
    sip_round(v);
    v[0] ^= word;
}

kernel void siphash(global const ulong *messages, ulong k0, ulong k1, global ulong *hashes)
{
    size_t id = get_global_id(0);
    ulong v[4] = {k0 ^ 0x736f6d6570736575UL, k1 ^ 0x646f72616e646f6dUL,
                  k0 ^ 0x6c7967656e657261UL, k1 ^ 0x7465646279746573UL};
    for (int i = 0; i < 4; i++)
        absorb(v, messages[4 * id + i]);
    absorb(v, 32UL << 56);
    v[2] ^= 0xff;
    for (int i = 0; i < 4; i++)
        sip_round(v);
    hashes[id] = v[0] ^ v[1] ^ v[2] ^ v[3];
}

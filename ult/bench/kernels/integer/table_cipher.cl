// Ten rounds of a 128-bit block cipher that is built from four lookup tables.
//! small n=8*K
//! large n=512*K
//! in blocks = uint(n, 4) bits()
//! in tables = uint(4, 256) bits()
//! in keys = uint(44) bits()
//! out sealed = uint(n, 4)
//! run seal(blocks, tables, keys, sealed) global(n) local(256)

#define COLUMN(a, b, c, d) (t[a >> 24] ^ t[256 + (b >> 16 & 255)] ^ t[512 + (c >> 8 & 255)] ^ t[768 + (d & 255)])

kernel void seal(global const uint4 *blocks, global const uint *tables, constant uint4 *keys, global uint4 *sealed) {
    local uint t[1024];
    for (int i = get_local_id(0); i < 1024; i += get_local_size(0))
        t[i] = tables[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 s = blocks[get_global_id(0)] ^ keys[0];
    for (int round = 1; round <= 10; round++)
        s = keys[round] ^ (uint4)(COLUMN(s.x, s.y, s.z, s.w), COLUMN(s.y, s.z, s.w, s.x),
                                  COLUMN(s.z, s.w, s.x, s.y), COLUMN(s.w, s.x, s.y, s.z));
    sealed[get_global_id(0)] = s;
}

// Maps each byte through a table.
//! small n=256*K
//! large n=16*M
//! in src = uchar(n) bits()
//! in table = uchar(256) bits()
//! out dst = uchar(n)
//! run map(src, table, dst) global(n)

kernel void map(global const uchar *src, constant uchar *table, global uchar *dst) {
    size_t i = get_global_id(0);
    dst[i] = table[src[i]];
}

// The checksum of each message, a byte at a time, through a table.
//! small n=1*K length=128
//! large n=32*K length=512
//! in text = uchar(n, length) bits()
//! in table = uint(256) bits()
//! out sums = uint(n)
//! run checksum(text, uint(length), table, sums) global(n)

kernel void checksum(global const uchar *text, uint length, constant uint *table, global uint *sums) {
    global const uchar *p = text + get_global_id(0) * length, *end = p + length;
    uint crc = ~0u;
    while (p < end) crc = table[(crc ^ *p++) & 255] ^ crc >> 8;
    sums[get_global_id(0)] = ~crc;
}

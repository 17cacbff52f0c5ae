// A stream cipher's key schedule on a private array of 256 bytes.
//! small n=512
//! large n=16*K
//! in keys = uchar(n, 8) bits()
//! out first = uint(n)
//! run schedule(keys, first) global(n) local(64)

kernel void schedule(global const uchar *keys, global uint *first) {
    size_t id = get_global_id(0);
    uchar s[256], j = 0;
    for (int i = 0; i < 256; i++) s[i] = i;
    for (int i = 0; i < 256; i++) { j += s[i] + keys[id * 8 + (i & 7)]; uchar t = s[i]; s[i] = s[j]; s[j] = t; }
    first[id] = s[1] | s[2] << 8 | s[s[3]] << 16;
}

// Looks keys up in an open-addressed table that is three quarters full.
//! small slots=16*K n=32*K
//! large slots=8*M n=1*M
//! in table = int(slots) random(-16, 48)
//! in keys = uint(n) bits()
//! out found = int(n)
//! run probe(table, uint(slots-1), keys, found) global(n) local(256)

__kernel void probe(__global const int *table, uint mask, __global const uint *keys, __global int *found) {
    uint key = keys[get_global_id(0)], slot = (key * 2654435761u >> 7) & mask;
    int result = -1;
    for (int tries = 0; tries < 64 && table[slot] >= 0; tries++, slot = (slot + 1) & mask) {
        if (table[slot] == (key & 31)) {
            result = slot;
            break;
        }
    }
    found[get_global_id(0)] = result;
}

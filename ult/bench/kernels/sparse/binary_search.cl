// The lower bound of each key in a sorted table.
//! small entries=20000 n=32*K
//! large entries=10*M n=256*K
//! in table = uint(entries) ramp(16, 16)
//! in keys = uint(n) random(0, 16*entries)
//! out positions = uint(n)
//! run lower_bound(table, uint(entries), keys, positions) global(n) local(256)

kernel void lower_bound(global const uint *table, uint entries, global const uint *keys,
                        global uint *positions)
{
    uint key = keys[get_global_id(0)];
    uint low = 0, high = entries;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    positions[get_global_id(0)] = low;
}

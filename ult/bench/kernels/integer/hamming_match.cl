// For each 256-bit descriptor, the nearest of a set by Hamming distance.
//! small n=1*K set=128
//! large n=16*K set=1024
//! in query = uint(n, 8) bits()
//! in train = uint(set, 8) bits()
//! out match = int(n, 2)
//! run best_match(query, train, int(set), match) global(n) local(128)

__kernel void best_match(__global const uint *query, __global const uint *train, int count, __global int2 *match) {
    int id = get_global_id(0), best = INT_MAX, index = -1;
    for (int t = 0; t < count; t++) {
        int bits = 0;
        for (int k = 0; k < 8; k++) bits += popcount(query[id * 8 + k] ^ train[t * 8 + k]);
        if (bits < best) {
            best = bits;
            index = t;
        }
    }
    match[id] = (int2)(index, best);
}

// Four passes of a bitonic sort through global memory.
//! small n=64*K
//! large n=4*M
//! inout keys = uint(n) bits()
//! run pass(keys, uint(1024), uint(512)) global(n)
//! run pass(keys, uint(1024), uint(32)) global(n)
//! run pass(keys, uint(1024), uint(4)) global(n)
//! run pass(keys, uint(1024), uint(1)) global(n)

kernel void pass(global uint *keys, uint k, uint j) {
    uint i = get_global_id(0), other = i ^ j;
    if (other > i) {
        uint a = keys[i], b = keys[other];
        if (((i & k) == 0) == (a > b)) { keys[i] = b; keys[other] = a; }
    }
}

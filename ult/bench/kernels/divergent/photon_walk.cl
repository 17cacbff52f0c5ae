// Photons scatter until they are absorbed or leave a slab.
//! small n=2*K
//! large n=128*K
//! out steps = int(n)
//! run walk(steps) global(n) local(64)

uint next(uint *s) { *s ^= *s << 13; *s ^= *s >> 17; return *s ^= *s << 5; }
kernel void walk(global int *steps) {
    uint s = get_global_id(0) * 2654435761u + 1;
    int z = 0, count = 0;
    while (true) {
        z += (int)(next(&s) >> 24) - 120;
        count++;
        if (z < -500 || z > 3000 || next(&s) % 100 == 0) break;
    }
    steps[get_global_id(0)] = count;
}

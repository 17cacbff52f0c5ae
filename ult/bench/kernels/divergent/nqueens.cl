// Counts placements of queens below fixed first rows, with a private stack.
//! small n=8*8*8 side=8
//! large n=11*11*11*11 side=11
//! out found = uint(n)
//! run queens(found, int(side), int(side/2.7)) global(n)

kernel void queens(global uint *found, int side, int fixed) {
    uint id = get_global_id(0), all = (1u << side) - 1, cols = 0, left = 0, right = 0, count = 0;
    for (int r = 0; r < fixed; r++, id /= side) {
        uint bit = 1u << id % side;
        if (bit & (cols | left | right)) { found[get_global_id(0)] = 0; return; }
        cols |= bit; left = (left | bit) << 1; right = (right | bit) >> 1;
    }
    uint c[16], l[16], r[16], open[16];
    int top = 0;
    c[0] = cols; l[0] = left; r[0] = right; open[0] = all & ~(cols | left | right);
    while (top >= 0) {
        if (!open[top]) { top--; continue; }
        uint bit = open[top] & -open[top];
        open[top] ^= bit;
        if ((c[top] | bit) == all) { count++; continue; }
        c[top + 1] = c[top] | bit; l[top + 1] = (l[top] | bit) << 1; r[top + 1] = (r[top] | bit) >> 1;
        top++;
        open[top] = all & ~(c[top] | l[top] | r[top]);
    }
    found[get_global_id(0)] = count;
}

// Conway's rules on a torus, a byte for each cell.
//! small w=512 h=384
//! large w=4000 h=2000
//! in cells = uchar(w, h) random(0, 2)
//! out next = uchar(w, h)
//! run step_life(cells, next, uint(w), uint(h)) global(w, h) local(32, 8)

__kernel void step_life(__global const uchar *cells, __global uchar *next, uint w, uint h)
{
    uint x = get_global_id(0), y = get_global_id(1);
    uint left = (x + w - 1) % w, right = (x + 1) % w;
    uint up = (y + h - 1) % h * w, row = y * w, down = (y + 1) % h * w;
    int neighbours = cells[up + left] + cells[up + x] + cells[up + right]
                   + cells[row + left] + cells[row + right]
                   + cells[down + left] + cells[down + x] + cells[down + right];
    next[row + x] = neighbours == 3 || (neighbours == 2 && cells[row + x]);
}

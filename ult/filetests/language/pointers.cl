// GivenPointerArithmeticWhenComputingThenItCountsInTargets
typedef struct { char bytes[12]; } twelve;

kernel void k(global int *out, global void *raw, global int *none, int n) {
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = grid, *end = &grid[1][3];
    out[0] = row[1][n] + 1[*row];
    out[1] = *(end - n) + (end - *grid);
    out[2] = (global twelve *)raw - (global twelve *)(raw + 24);
    out[3] = *(global int *)(raw + 4);
    out[4] = (none == NULL) + !none + (none ? *none : 1) + (raw != 0);
    out[5] = (size_t)&((twelve *)0)->bytes[5];
}
// run: global=1 out=[0*6] raw:int=[10..17] none=null n=2
// expect: out=[8 11 -2 11 4 5]

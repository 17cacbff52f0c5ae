// GivenPointersThatPassedThroughMemoryOrIntegersWhenCheckedThenTheirObjectsAreFoundByAddress
kernel void table(global int *a, global int *b, global const int *which, int at) {
    global int *buffers[2] = {a, b};
    buffers[which[get_global_id(0)]][at] = 1;
}

kernel void rounded(global int *out, int at) {
    local int tile[8];
    local int *aligned = (local int *)(((size_t)tile + 3) & ~3);
    aligned[at] = 5;
    *out = tile[at];
}

typedef struct { global int *data; int size; } view;

kernel void wrapped(global int *data, int at) {
    view all = {data, 4}, *p = &all;
    p->data[at] = p->size;
}

kernel void stray(ulong address) {
    *(global int *)address = 1;
}

// run: table global=3 a=[0*4] b=[0*3] which=[0 1 0] at=2
// expect: a=[0 0 1 0] b=[0 0 1]
// run: table global=3 a=[0*4] b=[0*3] which=[0 1 0] at=3
// report: <source>:4: out of bounds: work-item 1 writes 4 bytes at offset 12 of argument 1 "b"
// run: rounded global=1 out=[0] at=7
// expect: out=[5]
// run: rounded global=1 out=[0] at=8
// report: <source>:10: out of bounds: work-item 0 writes 4 bytes at offset 32 of local variable "tile"
// run: wrapped global=1 data=[0*4] at=4
// report: at offset 16 of argument 0 "data"
// run: stray global=1 address=24
// report: writes 4 bytes at address 0x18, which is in no object

// GivenPointersMergedBySelectsLoopsAndGenericCallsWhenCheckedThenEachKeepsItsOwnBounds
// options: -cl-std=CL3.0
kernel void choose(global int *even, global int *odd) {
    size_t i = get_global_id(0);
    (i & 1 ? odd : even)[i / 2] = 1;
}

kernel void walk(global int *data, int count) {
    for (global int *p = data + count; count--;) *--p = count;
}

kernel void swap(global int *a, global int *b, int rounds) {
    for (int i = 0; i < rounds; i++) {
        a[i] = i;
        global int *other = a;
        a = b, b = other;
    }
}

kernel void optional(global int *data) {
    global int *p = get_global_id(0) == 6 ? 0 : data;
    p[get_global_id(0)] = 1;
}

void put(int *p, int at) { p[at] = at; }

kernel void spaces(global int *data, int at) {
    local int tile[3];
    int own[2], i = get_global_id(0);
    put(i == 0 ? (int *)data : i == 1 ? (int *)tile : (int *)own, at);
}

kernel void one_based(global int *data) {
    global int *shifted = data - 1;
    shifted[get_global_id(0) + 1] = 1;
}

// run: choose global=19 even=[0*10] odd=[0*9]
// expect: even=[1*10] odd=[1*9]
// run: choose global=20 even=[0*10] odd=[0*9]
// report: work-item 19 writes 4 bytes at offset 36 of argument 1 "odd"
// run: walk global=1 data=[9*4] count=4
// expect: data=[0..4]
// run: walk global=1 data=[9*4] count=5
// report: <source>:9: out of bounds: work-item 0 writes 4 bytes at offset 16
// run: swap global=1 a=[0*9] b=[0*4] rounds=5
// expect: a=[0 0 2 0 4 0*4] b=[0 1 0 3]
// run: swap global=1 a=[0*9] b=[0*4] rounds=6
// report: at offset 20 of argument 1 "b"
// run: optional global=8 data=[0*8]
// report: work-item 6 writes 4 bytes through a null pointer
// run: spaces global=3 local=3 data=[0*4] at=1
// expect: data=[0 1 0 0]
// run: spaces global=3 local=3 data=[0*4] at=2
// report: <source>:25: out of bounds: work-item 2 writes 4 bytes at offset 8 of private variable "own"
// run: spaces global=2 local=2 data=[0*4] at=3
// report: work-item 1 writes 4 bytes at offset 12 of local variable "tile"
// run: spaces global=1 local=1 data=[0*4] at=4
// report: work-item 0 writes 4 bytes at offset 16 of argument 0 "data"
// run: one_based global=9 data=[0*9]
// expect: data=[1*9]

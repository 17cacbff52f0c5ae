// GivenConstantMemoryWhenReadOutOfBoundsOrWrittenThenItIsReported
constant int primes[5] = {2, 3, 5, 7, 11};

kernel void table(global int *out) {
    out[get_global_id(0)] = primes[get_global_id(0)];
}

kernel void invariant(global int *out, constant int *weights, int at, int trips) {
    for (int i = 0; i < trips; i++) out[i] += weights[at];
}

typedef struct { int taps[3]; } filter;

kernel void by_value(global int *out, filter first, filter second, int at) {
    *out = first.taps[at] + second.taps[0];
}

kernel void overwrite(constant int *weights) {
    *(global int *)((size_t)weights + 4) = 1;
}

// run: table global=5 out=[0*5]
// expect: out=[2 3 5 7 11]
// run: table global=6 out=[0*6]
// report: <source>:5: out of bounds: work-item 5 reads 4 bytes at offset 20 of constant variable "primes", which has 20 bytes
// run: invariant global=1 out=[0*100] weights=[1 2] at=100000000 trips=100
// report: at offset 400000000 of argument 1 "weights"
// run: by_value global=1 out=[0] first:int=[1 2 3] second:int=[4 5 6] at=2
// expect: out=[7]
// run: by_value global=1 out=[0] first:int=[1 2 3] second:int=[4 5 6] at=4
// report: at offset 16 of argument 1 "first", which has 12 bytes
// run: overwrite global=1 weights=[0 0]
// report: <source>:19: read-only memory: work-item 0 writes 4 bytes at offset 4 of argument 0 "weights"

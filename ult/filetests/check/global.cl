// GivenIndexOutsideABufferWhenCheckedThenTheReportNamesItemArgumentAndOffset
kernel void copy(global int *to, global const int *from, int shift) {
    int i = get_global_id(0);
    to[i] =
        from[i + shift];
}

kernel void guarded(global int *data, uint count) {
    size_t i = get_global_id(0);
    if (i < count) data[i] += 1;
}

kernel void gather(global short *to, global const uint *index) {
    to[index[get_global_id(0)]] = 1;
}

kernel void rows(global float *data, int width) {
    data[get_global_id(1) * width + get_global_id(0)] = 1;
}

typedef struct { int a, b, c; } triple;

kernel void fields(global triple *data, long first) {
    data[first + get_global_id(0)].c = 7;
}

kernel void endless(global const int *data, global int *found) {
    int i = 0;
    while (data[i] != 5) i++;
    *found = i;
}

// run: copy global=70 to=[0*70] from=[1..72] shift=1
// expect: to=[2..72]
// run: copy global=70 to=[0*69] from=[0*70] shift=0
// report: <source>:4: out of bounds: work-item 69 writes 4 bytes at offset 276 of argument 0 "to", which has 276 bytes
// run: copy global=70 to=[0*70] from=[0*70] shift=-1
// report: <source>:5: out of bounds: work-item 0 reads 4 bytes at offset -4 of argument 1 "from"
// run: copy global=1 offset=3 to=[0*4] from=[0*4] shift=1073741824
// report: work-item 3 reads 4 bytes at offset 4294967308 of argument 1
// run: copy global=4 to=null from=[0*4] shift=0
// report: at offset 0 of argument 0 "to", which is null
// run: guarded global=64 data=[0..37] count=37
// expect: data=[1..38]
// run: guarded global=64 data=[0..37] count=38
// report: <source>:10: out of bounds: work-item 37 reads
// run: gather global=20 to=[0*8] index=[3*17 4294967295 0 9]
// report: work-item 17 writes 2 bytes at offset 8589934590 of argument 0
// run: rows global=5,6 data=[0*29] width=5
// report: work-item (4, 5) writes 4 bytes at offset 116
// run: fields global=2 data:int=[0*6] first=0
// expect: data:int=[0 0 7 0 0 7]
// run: fields global=2 data:int=[0*5] first=0
// report: work-item 1 writes 4 bytes at offset 20
// run: fields global=1 data:int=[0*6] first=-1
// report: work-item 0 writes 4 bytes at offset -4
// run: endless global=1 data=[0*9] found=[0]
// report: reads 4 bytes at offset 36

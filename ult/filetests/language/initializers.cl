// GivenDesignatorsAndElidedBracesWhenInitializingThenTheRestIsZero
typedef struct { int a; union { int b; char bytes[4]; }; int2 v; int tail[2]; } item;
constant item table[] = {1, 2, {3, 4}, 5, 6, [2] = {.bytes = "A", .tail[0] = 7, 8}};
constant int *constant inside = &table[2].tail[1];
constant char *constant words[] = {"one", "t" "wo"};

kernel void k(global int *out, int n) {
    item own[2] = {[1].v = n, n + 1, [0] = table[0]};
    int grid[][2] = {{n}, 2, 3, 4};
    char text[8] = "hi";
    int many[300] = {[299] = n};
    out[0] = sizeof table / sizeof(item);
    out[1] = table[n].b + *inside + table[n - 1].a;
    out[2] = words[n - 1][1];
    out[3] = own[1].v.y * 100 + own[1].tail[0] * 10 + own[1].a;
    out[4] = own[0].v.y + own[0].tail[1];
    out[5] = sizeof grid + grid[0][1] + grid[n][0];
    out[6] = text[1] + text[n + 3];
    out[7] = many[n] + many[297 + n];
    out[8] = ((int[]){5, 6, 7})[n] + (item){.b = n}.b;
}
// run: global=1 out=[0*9] n=2
// expect: out=[3 73 119 230 10 28 105 2 9]

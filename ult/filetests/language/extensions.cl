// GivenTheExtensionsThatClangHasWhenRunningThenTheyMeanTheSame
#define LARGER(a, b) ({ __typeof__(a) x = (a), y = (b); x > y ? x : y; })
#define KIND(x) _Generic((x), float: 1, int2: 2, default: 3)
;
extern int later(int);
inline int twice(__const int x) __attribute__((unheard_of(1, "x"))) { return 2 * x; }
float __attribute__((overloadable)) pick(float x) { return 1; }
float __attribute__((overloadable)) pick(int2 x) { return 2; }
int __attribute__((overloadable)) min(int a, int b, int c) { return min(min(a, b), c); }
int dot(int a) { return -a; }

kernel void k(global int *out, global bool *flags, int n) {
    const int length = 2 + 1;
    int cells[length];
#pragma unheard_of
    _Pragma("unroll") for (int i = 0; i < length; i++) cells[i] = twice(i);
    out[0] = LARGER(n++, cells[1]) + n;
    out[1] = KIND(1.0f) * 100 + KIND((int2)0) * 10 + KIND(n);
    out[2] = pick(n) * 10 + pick((int2)n);
    out[3] = min(9, n, 8) + dot(1) + later(sizeof __func__);
    if (__builtin_expect(flags[1], 0)) out[4] = __builtin_popcount(7);
}

int later(int x) { return x * 100; }
// run: global=1 out=[0*5] flags:uchar=[0 1] n=5
// expect: out=[11 123 12 205 3]

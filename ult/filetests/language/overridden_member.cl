// GivenDesignatorWithinAnEarlierStructValueWhenInitializingThenOnlyThatMemberChanges
typedef struct { int first, list[2], last; } Inner;
typedef struct { Inner inner; } Outer;
typedef struct { constant char *names[5]; } Names;

constant Inner base = {1, {2, 3}, 4};
constant Outer fixed[2] = {{.inner = base, .inner.first = 5}, {.inner = base, .inner.list = {6}}};
constant Names all = {{"a", "b", "c", "d", "e"}};
constant Names renamed[1] = {all, [0].names[1] = "x", "y", "z", 0};

int digits(Inner it) { return it.first * 1000 + it.list[0] * 100 + it.list[1] * 10 + it.last; }

kernel void k(global int *out, int n) {
    Inner given = {n, {n + 1, n + 2}, n + 3};
    Outer own[2] = {{.inner = given, .inner.first = 5}, {.inner = given, .inner.list = {6}}};
    for (int i = 0; i < 2; i++) {
        out[i] = digits(fixed[i].inner);
        out[2 + i] = digits(own[i].inner);
    }
    out[4] = renamed[0].names[n - 1][0] == 'a' && renamed[0].names[n + 2][0] == 'z';
    out[5] = renamed[0].names[n + 3] == 0;
}
// run: global=1 out=[9*6] n=1
// expect: out=[5234 1604 5234 1604 1 1]

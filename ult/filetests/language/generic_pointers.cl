// GivenGenericPointersWhenNarrowingThenOnlyTheRightSpaceIsNotNull
// options: -cl-std=CL3.0
int calls = 40;

int where(int *p) {
    static int own;
    *p = ++own + calls;
    return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL);
}

kernel void k(global int *out) {
    local int shared;
    int mine;
    out[0] = where(out + 3);
    out[1] = where(&shared);
    out[2] = where(&mine);
    out[4] = shared + mine;
}
// run: global=1 out=[0*5]
// expect: out=[1 2 4 41 85]

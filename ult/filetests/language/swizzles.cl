// GivenSwizzlesOnBothSidesWhenAssigningThenTheNamedLanesMove
kernel void k(global int4 *out, int lane) {
    int8 v = (int8)((int2)(0, 1), 2, (int4)(3, 4, 5, 6), 7);
    int4 w = v.odd;
    w.wx = w.xw;
    out[0] = w;
    v.hi.even += v.s12;
    out[1] = v.s7654;
    int3 three = (int3)(1, 2, 3);
    three.hi = (int2)(8, 9);
    three[lane] = 5;
    v[lane + 4] = three[lane + 1];
    out[2] = (int4)(three, v.s5);
    out[3].ga = (int4){1, 2, 3, 4}.zz + (int2)(10, 20)[lane];
}
// run: global=1 out=[0*16] lane=1
// expect: out=[7 3 5 1  7 8 5 5  1 5 8 8  0 23 0 23]

// GivenMisspeltNamesWhenBuildingThenEachIsReportedOnce
struct point { float x, y; };

kernel void k(global float *out, struct point p) {
    flaot4 v = 0;                     // error: unknown type name 'flaot4'
    out[0] = v.x + lenght;
    out[1] = lenght;                  // error: use of undeclared identifier 'lenght'
    out[2] = lenght + 1;
    out[3] = sqrtt(2.0f);             // error: use of undeclared function 'sqrtt'
    out[4] = p.z;                     // error: no member named 'z' in 'struct point'
    point q;                          // error: unknown type name 'point'
    int p;                            // error: redefinition of 'p'
    goto nowhere;                     // error: use of undeclared label 'nowhere'
    __group_items();                  // error: use of undeclared function '__group_items'
    get_global_linear_id();           // error: use of undeclared function
}

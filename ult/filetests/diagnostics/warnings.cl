// GivenDoubtfulCodeWhenBuildingThenItWarnsAndStillRuns
#define SIZE 1
#define SIZE 2                        // warning: 'SIZE' macro redefined
#define M_PI 3
#warning take care                    // warning: #warning take care
#pragma OPENCL EXTENSION cl_unheard_of : enable  // warning: no extension 'cl_unheard_of'
int silent(void) {}                   // warning: does not return a value

kernel void k(global int *out, global const int *in) {
    global uint *other = out;         // warning: incompatible pointer types
    global int *loose = in;           // warning: discards qualifiers
    int two[SIZE] = {1, 2, 3};        // warning: excess elements
    if (two[0] = M_PI) *other = *loose + two[0];  // warning: used as a condition
    out[0] == 0;                      // warning: comparison is unused
}
// run: global=1 out=[0] in=[4]
// expect: out=[7]

// GivenObjectsInTheWrongAddressSpaceWhenBuildingThenEachIsRefused
int counter;                          // error: must be 'constant' before CL2.0
constant int unset;                   // error: must be initialized
constant int fixed = 1;
void helper(int *p) { local int x; }  // error: only a kernel can declare

kernel void k(global int *out, int n) {
    local int shared = 0;             // error: cannot have an initializer
    global int own;                   // error: cannot be in the global
    constant int late = n;            // error: not a compile-time constant
    helper(out);                      // error: changes the pointer's address space
    (local int *)out;                 // error: the address spaces differ
    fixed = 2;                        // error: cannot assign to read-only type 'constant int'
}

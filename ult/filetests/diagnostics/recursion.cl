// GivenRecursionAndAnUndefinedFunctionWhenBuildingThenBothAreNamed
int absent(int), odd(int);
int even(int n) { return n ? odd(n - 1) : 1; }
int odd(int n) { return n ? even(n - 1) : 0; }  // error: 'even' calls 'odd' calls 'even'

kernel void k(global int *out) {
    out[0] = even(out[1]);
    out[1] = absent(1);               // error: 'absent'
}

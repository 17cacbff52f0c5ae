// GivenWhatOpenClForbidsWhenBuildingThenTheRuleIsNamed
struct bits { int low : 3; };         // error: bit-fields are not supported
int sum(int count, ...);              // error: variadic functions are not allowed
int (*callback)(int);                 // error: pointers to functions are not allowed
kernel int result(void) { return 0; } // error: a kernel must return 'void'
kernel void flag(bool b) {}           // error: cannot have type 'bool'
kernel void own(int *p) {}            // error: cannot point outside global, constant and local

kernel void k(int n, read_only image2d_t picture) {
    int cells[n];                     // error: variable length arrays
    image2d_t other;                  // error: an image can only be a function's parameter
    write_imagef(picture, (int2)0, (float4)0);  // error: no matching function
    break;                            // error: 'break' is not in a loop or a switch
    switch (n) {
    case 1:
    case 2 - 1:                       // error: duplicate case value 1
    case n:;                          // error: a case must be an integer constant
    }
    goto inside;                      // error: cannot jump into a statement expression
    n = ({ inside: 1; });
}

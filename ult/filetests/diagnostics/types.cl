// GivenOperandsOfTheWrongTypesWhenBuildingThenBothTypesAreNamed
struct s { int i; };
int one(int x) { return x; }

kernel void k(global float4 *out, int4 i, float f, struct s value) {
    out[0] = i;                       // error: incompatible types assigning 'int4' to 'float4'
    out[1] = (float4)i;               // error: cannot cast 'int4' to 'float4'
    i = i * f;                        // error: invalid operands to '*' ('int4' and 'float')
    f = f % 2;                        // error: invalid operands to '%'
    out[2] = (float4)(f, f, f);       // error: 'float4' needs 4 elements, but has 3
    i.xx = 0;                         // error: components that repeat
    f = i.s4;                         // error: the vector is too short
    if (i) return;                    // error: a condition must be a scalar
    f = as_float(i);                  // error: cannot reinterpret 'int4' as 'float'
    f = value;                        // error: assigning 'struct s' to 'float'
    f = value->i;                     // error: 'struct s' is not a pointer
    one(1, 2);                        // error: too many arguments to 'one': expected 1, have 2
    f = sqrt(value);                  // error: no matching function for call to 'sqrt(struct s)'
    f = max(1, 2u);                   // error: call to 'max(int, uint)' is ambiguous
    f + 1 = 2;                        // error: not assignable
    return 1;                         // error: cannot return a value
}

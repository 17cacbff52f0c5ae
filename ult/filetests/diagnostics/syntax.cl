// GivenSyntaxErrorsWhenBuildingThenParsingResumesAfterEach
kernel void k(global int *out) {
    int a = 1                         // error: expected ';' after this
    int b = (a + ;                    // error: expected an expression, found ';'
    if (a +) {                        // error: expected an expression, found ')'
        out[0] = a @ b;               // error: expected ';', found '@'
    }
    for (int i = 0; i < ; i++)        // error: expected an expression
        out[i] = 09;                  // error: invalid digit '9'
    out[1] = 1.0ff;                   // error: invalid suffix 'ff'
    out[2] = 99999999999999999999;    // error: too large
    out[3] = '';                      // error: empty character constant
    unsigned float c;                 // error: cannot be combined
    else a = 2;                       // error: found 'else'
}

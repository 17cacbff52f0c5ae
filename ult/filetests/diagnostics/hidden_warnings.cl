// GivenOptionWWhenAWarningIsDueThenTheLogIsEmpty
// options: -w -Werror
#warning take care
kernel void k(global int *out) { *out = 1; }
// run: global=1 out=[0]
// expect: out=[1]

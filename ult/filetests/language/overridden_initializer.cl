// GivenListThatOverridesAnEarlierPartWhenInitializingThenNothingOfTheEarlierRemains
constant int fixed[2][2] = {{1, 2}, {3, 4}, [0] = {5}};
constant char text[2][4] = {"abc", [0] = "d"};

kernel void k(global int *out, int n) {
    int own[2][2] = {{n, n}, {n, n}, [1] = {6}};
    out[0] = fixed[0][0] * 10 + fixed[0][1];
    out[1] = own[1][0] * 10 + own[1][1];
    out[2] = text[0][1];
}
// run: global=1 out=[9*3] n=1
// expect: out=[50 60 0]

// GivenStridedStoreWhenVectorisingThenTheGapsKeepTheirData
kernel void every_third(global int *out, int n) {
    int i = get_global_id(0);
    if (i % 5 != 4)
        out[3 * i] = n;
}
// run: global=70 out=[?*208] n=7
// run: global=5 out=[0..13] n=-1
// expect: out=[-1 1 2 -1 4 5 -1 7 8 -1 10 11 12]

// GivenShuffleInEveryTripOfALoopWithBreaksWhenOptimisingThenTheLoopIsStillUnrolled
kernel void window(global int *data, constant int *limits) {
    int own = data[get_global_id(0)], sum = 0;
    for (int k = 1; k < 4; k++) {
        if (k == limits[0]) break;
        sum += sub_group_rotate(own, k);        // remark: shuffle constant
        if (k == limits[1]) break;
    }
    data[get_global_id(0)] = sum;
}
// no-remark: by index
// run: global=16 local=16 data=[0..16] limits=[9 2]
// expect: data=[3..31:2 15 1]

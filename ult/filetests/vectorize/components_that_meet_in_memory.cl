// GivenVectorThatIsMovedByOneElementInPlaceWhenRunningThenEachComponentReadsBeforeAnyWrites
kernel void slide(global int *data) {
    global int *own = data + 8 * get_global_id(0);
    vstore4(vload4(0, own), 0, own + 1);
}
// run: global=8 data=[0..64]
// expect: data=[0 0..4 5..9 8..12 _*51]

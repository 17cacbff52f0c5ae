// GivenBoxesOfBytesAndWordsWhenCopyingAsAGroupThenOnlyTheirElementsMove
kernel void bytes(global const uchar *from, global uchar *to) {
    local uchar tile[12];
    event_t done = async_work_group_copy_3D3D(tile, 0, from, 1, 1, 3, 2, 2, 4, 12, 3, 6, 0);
    wait_group_events(1, &done);
    done = async_work_group_copy_2D2D(to, 1, tile, 0, 3, 1, 4, 1, 2, 0);
    wait_group_events(1, &done);
}
// run: bytes global=2 local=2 from=[0..24] to=[99*24]
// expect: to=[99*3 1 2 3 99*3 5 6 7 99*3 13 14 15 99*3 17 18 19]

kernel void words(global int *data, uint size) {
    local int tile[40];
    event_t done = async_work_group_copy_2D2D(tile, 0, data, 1, size, 10, 2, 11, 10, 0);
    wait_group_events(1, &done);
    done = async_work_group_copy_2D2D(data, 0, tile, 0, size, 20, 1, 20, 20, 0);
    wait_group_events(1, &done);
}
// run: words global=7 local=7 data=[0..44] size=8
// expect: data=[2..22 24..44 40..44]

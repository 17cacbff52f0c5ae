// GivenGroupNarrowerThanARegisterWhenTransposingThenRowsAreFolded
kernel void transpose(global int *data) {
    local int tile[10][5];
    int x = get_local_id(0), y = get_local_id(1), own = data[y * 5 + x];
    tile[y][x] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[y * 5 + x] = tile[9 - y][4 - x] + own;
}
// run: global=5,10 local=5,10 data=[0..50]
// expect: data=[49*50]

// GivenSmallConstantTableWhenIndexVariesThenItIsLookedUpInRegisters
// remarks-on: avx2 avx512
constant int squares[20] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225, 256, 289, 324, 361};
kernel void square(global int *data) {
    size_t i = get_global_id(0);
    data[i] = squares[data[i] % 20];    // remark: table in registers
}
// run: global=64 data=[0..61 19 17 3]
// expect: data=[_*61 361 289 9]

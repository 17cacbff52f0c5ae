// GivenTableOfBytesInASmallBufferWhenIndexVariesThenItIsLookedUpInRegisters
// remarks-on: avx2 avx512
kernel void map(global uchar *data, constant uchar *table) {
    size_t i = get_global_id(0);
    data[i] = table[data[i]];           // remark: table in registers
}
// run: global=128 data=[0..125 255 129 254] table=[255..0:-1 0]
// expect: data=[255..130:-1 0 126 1]

// A quantised matrix product: bytes in groups of four, 32-bit sums, saturated back to bytes.
//! small n=128 depth=256
//! large n=384 depth=2048
//! in a = char(n, depth) bits()
//! in b = char(depth, n) bits()
//! out c = char(n, n)
//! run matmul(a, b, c, int(n), int(depth/4), int(12)) global(n, n) local(16, 8)
//! flops 2*n*n*depth

kernel void matmul(global const char4 *a, global const char4 *b, global char *c, int n, int quads,
                   int shift)
{
    int col = get_global_id(0), row = get_global_id(1);
    int sum = 0;
    for (int k = 0; k < quads; k++) {
        int4 product = convert_int4(a[row * quads + k]) * convert_int4(b[k * n + col]);
        sum += product.x + product.y + product.z + product.w;
    }
    c[row * n + col] = convert_char_sat((sum + (1 << (shift - 1))) >> shift);
}

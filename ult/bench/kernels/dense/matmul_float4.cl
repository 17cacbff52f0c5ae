// A matrix product in explicit vectors: each item makes two rows of four columns.
//! small n=192
//! large n=768
//! in a = float(n, n) random(-1, 1)
//! in b = float(n, n) random(-1, 1)
//! out c = float(n, n)
//! run matmul(a, b, c, int(n/4)) global(n/4, n/2) local(8, 8)
//! tolerance 0.0001
//! flops 2*n*n*n

kernel void matmul(global const float4 *a, global const float4 *b, global float4 *c, int pitch)
{
    int col = get_global_id(0), row = 2 * get_global_id(1);
    float4 upper = 0.0f, lower = 0.0f;
    for (int k = 0; k < pitch; k++) {
        float4 a0 = a[row * pitch + k], a1 = a[(row + 1) * pitch + k];
        global const float4 *column = b + 4 * k * pitch + col;
        float4 b0 = column[0], b1 = column[pitch], b2 = column[2 * pitch], b3 = column[3 * pitch];
        upper += a0.x * b0 + a0.y * b1 + a0.z * b2 + a0.w * b3;
        lower += a1.x * b0 + a1.y * b1 + a1.z * b2 + a1.w * b3;
    }
    c[row * pitch + col] = upper;
    c[(row + 1) * pitch + col] = lower;
}

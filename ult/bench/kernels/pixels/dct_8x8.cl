// The 8x8 cosine transform of a picture, a group for each block.
//! small w=320 h=240
//! large w=3200 h=2000
//! in src = float(w, h) random(0, 255)
//! in basis = float(8, 8) random(-0.5, 0.5)
//! out dst = float(w, h)
//! run dct(src, basis, dst, local(4*64), uint(w)) global(w, h) local(8, 8)
//! tolerance 0.0001

__kernel void dct(__global const float *src, __global const float *basis, __global float *dst,
                  __local float *between, uint w) {
    uint i = get_local_id(0), j = get_local_id(1);
    uint corner = get_group_id(1) * 8 * w + get_group_id(0) * 8;
    float sum = 0.0f;
    for (uint k = 0; k < 8; k++)
        sum += basis[j * 8 + k] * src[corner + k * w + i];
    between[j * 8 + i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0.0f;
    for (uint k = 0; k < 8; k++)
        sum += between[j * 8 + k] * basis[i * 8 + k];
    dst[corner + j * w + i] = sum;
}

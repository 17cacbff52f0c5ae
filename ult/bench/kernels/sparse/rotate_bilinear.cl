// Rotates a picture held in a buffer, interpolating between four gathered pixels.
//! small w=320 h=240
//! large w=3200 h=2000
//! in src = float(w, h) random(0, 1)
//! out dst = float(w, h)
//! run rotate_picture(src, dst, int(w), int(h), float(0.9375, 0.34375)) global(w, h) local(16, 8)
//! tolerance 0.0001

__kernel void rotate_picture(__global const float *src, __global float *dst, int w, int h,
                             float2 turn)
{
    int x = get_global_id(0), y = get_global_id(1);
    float dx = x - 0.5f * w, dy = y - 0.5f * h;
    float u = turn.x * dx - turn.y * dy + 0.5f * w;
    float v = turn.y * dx + turn.x * dy + 0.5f * h;
    int iu = (int)floor(u), iv = (int)floor(v);
    float value = 0.0f;
    if (iu >= 0 && iv >= 0 && iu < w - 1 && iv < h - 1) {
        __global const float *p = src + iv * w + iu;
        value = mix(mix(p[0], p[1], u - iu), mix(p[w], p[w + 1], u - iu), v - iv);
    }
    dst[y * w + x] = value;
}

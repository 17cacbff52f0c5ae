// An edge-preserving 5x5 filter on RGBA bytes.
//! small w=160 h=120
//! large w=1280 h=720
//! in src = uchar(w, h, 4) random(100, 160)
//! out dst = uchar(w, h, 4)
//! run bilateral(src, dst, int(w), int(h), float(0.002)) global(w, h) local(16, 8)
//! tolerance 0.005

kernel void bilateral(global const uchar4 *src, global uchar4 *dst, int w, int h, float sharpness) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 centre = convert_float4(src[at.y * w + at.x]), sum = 0.0f;
    float total = 0.0f;
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            int2 p = clamp(at + (int2)(dx, dy), (int2)0, (int2)(w - 1, h - 1));
            float4 other = convert_float4(src[p.y * w + p.x]), gap = other - centre;
            float weight = native_exp(-0.2f * (dx * dx + dy * dy) - sharpness * dot(gap, gap));
            sum += weight * other;
            total += weight;
        }
    }
    dst[at.y * w + at.x] = convert_uchar4_sat_rte(sum / total);
}

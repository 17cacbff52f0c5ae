// Brightens and thresholds a grey picture, sixteen bytes to an item.
//! small n=256*K
//! large n=24*M
//! in src = uchar(n) bits()
//! out dst = uchar(n)
//! run threshold(src, dst, uchar(20), uchar(128)) global(n/16)

kernel void threshold(global const uchar16 *src, global uchar16 *dst, uchar lift, uchar level) {
    size_t i = get_global_id(0);
    uchar16 v = add_sat(src[i], (uchar16)lift);
    dst[i] = select((uchar16)0, v, v > (uchar16)level);
}

// Composites one RGBA picture over another in 16-bit fixed point.
//! small n=320*240
//! large n=2560*1600
//! in front = uchar(n, 4) bits()
//! in back = uchar(n, 4) bits()
//! out blended = uchar(n, 4)
//! run blend(front, back, blended) global(n)

kernel void blend(global const uchar4 *front, global const uchar4 *back, global uchar4 *blended)
{
    size_t i = get_global_id(0);
    ushort4 f = convert_ushort4(front[i]), b = convert_ushort4(back[i]);
    ushort4 sum = f * f.w + b * (ushort)(255 - f.w) + (ushort)128;
    blended[i] = convert_uchar4((sum + (sum >> 8)) >> 8);
}

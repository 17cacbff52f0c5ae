// Loading, decoding, encoding and storing one pixel, as its image's descriptor directs.
//
// A pixel is held as up to four words. Only a pixel of four 32-bit channels fills more than two,
// and its channels are always in order.

int3 __image_size(constant __image *image) {
    return (int3)(image->width, image->height, image->depth);
}

bool __is_inside(constant __image *image, int3 at) {
    return ((uint)at.x < image->width) & ((uint)at.y < image->height) & ((uint)at.z < image->depth);
}

global uchar *__pixel_address(constant __image *image, int3 at) {
    long row = at.y * image->y_pitch + at.z * image->z_pitch;
    return image->pixels + (row + (long)at.x * image->pixel_bytes);
}

uint4 __low_bits(uchar4 count) { return convert_uint4(((ulong4)1 << convert_ulong4(count)) - 1); }

// Gives the channels' bits. If `checked`, a pixel outside the image has all bits clear, which
// decodes as the border colour.
uint4 __load_channels(constant __image *image, int3 at, bool checked) {
    uint bytes = image->pixel_bytes;
    uint4 words = 0;
    if (!checked | __is_inside(image, at)) {
        global uchar *pixel = __pixel_address(image, at);
        if (bytes == 1) {
            words.x = *pixel;
        } else if (bytes == 2) {
            words.x = *(global ushort *)pixel;
        } else {
            words.x = *(global uint *)pixel;
            if (bytes >= 8) words.y = *(global uint *)(pixel + 4);
            if (bytes == 16) words.zw = vload2(1, (global uint *)pixel);
        }
    }
    uint4 shifts = convert_uint4(image->shifts);
    uint4 holders = shifts < 32u ? words.xxxx : words.yyyy;
    return bytes == 16 ? words : (holders >> shifts) & __low_bits(image->bits);
}

// A write outside the image is dropped, as programs written for GPUs expect.
void __store_channels(constant __image *image, int3 at, uint4 channels) {
    uint bytes = image->pixel_bytes;
    uint4 shifts = convert_uint4(image->shifts);
    uint4 placed = (channels & __low_bits(image->written_bits)) << shifts;
    uint4 low = shifts < 32u ? placed : (uint4)0, high = shifts < 32u ? (uint4)0 : placed;
    uint first = low.x | low.y | low.z | low.w;
    uint second = bytes == 16 ? channels.y : high.x | high.y | high.z | high.w;
    if (!__is_inside(image, at)) return;

    global uchar *pixel = __pixel_address(image, at);
    if (bytes == 1) {
        *pixel = first;
    } else if (bytes == 2) {
        *(global ushort *)pixel = first;
    } else {
        *(global uint *)pixel = first;
        if (bytes >= 8) *(global uint *)(pixel + 4) = second;
        if (bytes == 16) vstore2(channels.zw, 1, (global uint *)pixel);
    }
}

// The largest value of each channel, as an integer.
uint4 __channel_limits(constant __image *image, bool is_signed) {
    return __low_bits(image->bits) >> (uint)is_signed;
}

int4 __sign_extended(constant __image *image, uint4 channels) {
    int4 spare = -convert_int4(image->bits);
    return as_int4(channels << spare) >> spare;
}

__for(T, float, int, uint)
T##4 __with_alpha(constant __image *image, T##4 color) {
    return (T##4)(color.xyz, image->bits.w == 0 ? (T)1 : color.w);
}

uint4 __decode_uint(constant __image *image, uint4 channels) { return __with_alpha(image, channels); }

int4 __decode_int(constant __image *image, uint4 channels) {
    return __with_alpha(image, __sign_extended(image, channels));
}

float4 __decode_float(constant __image *image, uint4 channels) {
    uint encoding = image->encoding;
    float4 color = as_float4(channels);
    if (encoding == ENCODING_HALF) {
        color = __from_half(convert_ushort4(channels));
    } else if (encoding != ENCODING_FLOAT) {
        bool is_signed = encoding == ENCODING_SNORM;
        float4 limits = convert_float4(as_int4(max(__channel_limits(image, is_signed), (uint4)1)));
        int4 integers = is_signed ? __sign_extended(image, channels) : as_int4(channels);
        color = convert_float4(integers) * (1.0f / limits);
        if (is_signed) color = max(color, (float4)-1.0f);
        if (encoding == ENCODING_SRGB) color.xyz = __srgb_to_linear(color.xyz);
    }
    return __with_alpha(image, color);
}

uint4 __encode_uint(constant __image *image, uint4 color) {
    return min(color, __channel_limits(image, false));
}

uint4 __encode_int(constant __image *image, int4 color) {
    int4 limits = as_int4(__channel_limits(image, true));
    return as_uint4(clamp(color, ~limits, limits));
}

uint4 __encode_float(constant __image *image, float4 color) {
    uint encoding = image->encoding;
    if (encoding == ENCODING_FLOAT) return as_uint4(color);
    if (encoding == ENCODING_HALF) return convert_uint4(__to_half(color));
    if (encoding == ENCODING_SRGB) color.xyz = __linear_to_srgb(color.xyz);

    bool is_signed = encoding == ENCODING_SNORM;
    float4 limits = convert_float4(as_int4(__channel_limits(image, is_signed)));
    float4 lowest = is_signed ? -1.0f - limits : (float4)0.0f;
    if (is_signed) color = color == color ? color : (float4)0.0f;
    // With the limit first, `max` and `min` give it for a NaN.
    return as_uint4(convert_int4_rte(min(limits, max(lowest, color * limits))));
}

__elementwise
float __srgb_to_linear(float c) {
    float curved = native_powr(__ir_fma(c - 1.0f, 1.0f / 1.055f, 1.0f), 2.4f);
    return c <= 0.04045f ? c * (1.0f / 12.92f) : curved;
}

__elementwise
float __linear_to_srgb(float c) {
    float curved = __ir_fma(native_powr(__ir_fmin(c, 1.0f), 1.0f / 2.4f), 1.055f, -0.055f);
    return c >= 0.0031308f ? curved : c * 12.92f;
}

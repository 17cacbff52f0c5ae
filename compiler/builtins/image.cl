// Reading, writing and querying images.

// Coordinates of any length, as three.
__for(T, int, float)
T##3 __in_space(T at) { return (T##3)(at, (T)0, (T)0); }

__for(T, int, float)
T##3 __in_space(T##2 at) { return (T##3)(at, (T)0); }

__for(T, int, float)
T##3 __in_space(T##4 at) { return at.xyz; }

// True in the lanes of the first `axes` coordinates: those that the sampler applies to.
int3 __first_axes(int axes) { return (int3)(0, 1, 2) < axes; }

int3 __clamp_to_edge(constant __image *image, int3 at) {
    return min(max(at, (int3)0), __image_size(image) - 1);
}

// Reading outside an image with no addressing mode is undefined. Here it gives the border colour,
// and never touches other memory.
uint4 __sample_channels(constant __image *image, uint sampler, int3 at, int axes) {
    uint mode = ADDRESS_MODE(sampler);
    bool border = (mode == CLK_ADDRESS_CLAMP) | (mode == CLK_ADDRESS_NONE);
    int3 clamped = __clamp_to_edge(image, at);
    return __load_channels(image, border ? (__first_axes(axes) ? at : clamped) : clamped, border);
}

// The position in pixels that `at` names. A layer is rounded to a whole number.
float3 __pixel_position(constant __image *image, uint sampler, float3 at, int axes, bool linear) {
    float3 position = at;
    if (ADDRESS_MODE(sampler) == CLK_ADDRESS_REPEAT) position -= floor(at);
    if (ADDRESS_MODE(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
        position = fabs(at - 2.0f * rint(0.5f * at));
    if (sampler & CLK_NORMALIZED_COORDS_TRUE) position *= convert_float3(__image_size(image));
    if (linear) position -= 0.5f;
    return __first_axes(axes) ? position : rint(at);
}

// What is too far below the image converts to the most negative integer, which is also outside.
int3 __to_index(float3 whole) { return convert_int3(min((float3)0x1p30f, whole)); }

// Filtering and rounding take a repeating coordinate at most one pixel outside the image.
int3 __wrap(constant __image *image, uint sampler, int3 at, int axes) {
    if (ADDRESS_MODE(sampler) != CLK_ADDRESS_REPEAT) return at;
    int3 size = __image_size(image);
    int3 wrapped = at < 0 ? size - 1 : at >= size ? (int3)0 : at;
    return __first_axes(axes) ? wrapped : at;
}

__for(T, float, int, uint)
T##4 __sample_##T(constant __image *image, uint sampler, int3 at, int axes) {
    return __decode_##T(image, __sample_channels(image, sampler, at, axes));
}

// Integers cannot be filtered.
__for(T, int, uint)
T##4 __sample_##T(constant __image *image, uint sampler, float3 at, int axes) {
    int3 index = __to_index(floor(__pixel_position(image, sampler, at, axes, false)));
    return __sample_##T(image, sampler, __wrap(image, sampler, index, axes), axes);
}

// One loop serves both filters, so a kernel that does not yet know its sampler or its format holds
// one copy of the decoder. Bit `i` of `corner` says whether to step along axis `i`.
float4 __sample_float(constant __image *image, uint sampler, float3 at, int axes) {
    bool linear = sampler & CLK_FILTER_LINEAR;
    float3 position = __pixel_position(image, sampler, at, axes, linear), whole = floor(position);
    float3 far = position - whole, near = __first_axes(axes) ? 1.0f - far : (float3)1.0f;
    int3 first = __to_index(whole);
    float4 sum = 0.0f;
    int corner = 0;
    do {
        int3 steps = ((int3)corner >> (int3)(0, 1, 2)) & 1 & __first_axes(axes);
        int3 index = __wrap(image, sampler, first + steps, axes);
        float4 color = __decode_float(image, __sample_channels(image, sampler, index, axes));
        if (!linear) return color;
        float3 weights = steps != 0 ? far : near;
        sum = fma(color, (float4)(weights.x * weights.y * weights.z), sum);
    } while (++corner < 1 << axes);
    return sum;
}

__for((SUFFIX, T), CHANNEL_TYPES) __for((IMAGE, N, AXES), SAMPLED_IMAGES) __for(C, int, float)
T##4 read_image##SUFFIX(read_only IMAGE image, sampler_t sampler, C##N at) {
    return __sample_##T(DESCRIPTOR(image), __builtin_astype(sampler, uint), __in_space(at), AXES);
}

__for((IMAGE, N, AXES), DEPTH_IMAGES) __for(C, int, float)
float read_imagef(read_only IMAGE image, sampler_t sampler, C##N at) {
    return __sample_float(DESCRIPTOR(image), __builtin_astype(sampler, uint), __in_space(at), AXES).x;
}

__for((SUFFIX, T), CHANNEL_TYPES) __for((IMAGE, N, AXES), COLOR_IMAGES)
__for(ACCESS, read_only, read_write)
T##4 read_image##SUFFIX(ACCESS IMAGE image, int##N at) {
    return __sample_##T(DESCRIPTOR(image), CLK_ADDRESS_NONE, __in_space(at), AXES);
}

__for((IMAGE, N, AXES), DEPTH_IMAGES) __for(ACCESS, read_only, read_write)
float read_imagef(ACCESS IMAGE image, int##N at) {
    return __sample_float(DESCRIPTOR(image), CLK_ADDRESS_NONE, __in_space(at), AXES).x;
}

__for((SUFFIX, T), CHANNEL_TYPES) __for((IMAGE, N, AXES), COLOR_IMAGES)
__for(ACCESS, write_only, read_write)
void write_image##SUFFIX(ACCESS IMAGE image, int##N at, T##4 color) {
    __store_channels(DESCRIPTOR(image), __in_space(at), __encode_##T(DESCRIPTOR(image), color));
}

__for((IMAGE, N, AXES), DEPTH_IMAGES) __for(ACCESS, write_only, read_write)
void write_imagef(ACCESS IMAGE image, int##N at, float depth) {
    uint4 channels = __encode_float(DESCRIPTOR(image), (float4)depth);
    __store_channels(DESCRIPTOR(image), __in_space(at), channels);
}

__for((IMAGE, N, AXES), SAMPLED_IMAGES) __for(C, int, float)
half4 read_imageh(read_only IMAGE image, sampler_t sampler, C##N at) {
    return convert_half4(read_imagef(image, sampler, at));
}

__for((IMAGE, N, AXES), COLOR_IMAGES) __for(ACCESS, read_only, read_write)
half4 read_imageh(ACCESS IMAGE image, int##N at) { return convert_half4(read_imagef(image, at)); }

__for((IMAGE, N, AXES), COLOR_IMAGES) __for(ACCESS, write_only, read_write)
void write_imageh(ACCESS IMAGE image, int##N at, half4 color) {
    write_imagef(image, at, convert_float4(color));
}

__for(IMAGE, ALL_IMAGES)
__for((QUERY, FIELD), (width, width), (channel_order, channel_order), (channel_data_type, channel_type))
int get_image_##QUERY(IMAGE image) { return DESCRIPTOR(image)->FIELD; }

__for(IMAGE, FLAT_IMAGES, image3d_t)
int get_image_height(IMAGE image) { return DESCRIPTOR(image)->height; }

int get_image_depth(image3d_t image) { return DESCRIPTOR(image)->depth; }

__for(IMAGE, FLAT_IMAGES)
int2 get_image_dim(IMAGE image) { return __image_size(DESCRIPTOR(image)).xy; }

int4 get_image_dim(image3d_t image) { return (int4)(__image_size(DESCRIPTOR(image)), 0); }

__for((IMAGE, LAYERS), (image1d_array_t, height), (image2d_array_t, depth),
      (image2d_array_depth_t, depth))
size_t get_image_array_size(IMAGE image) { return DESCRIPTOR(image)->LAYERS; }

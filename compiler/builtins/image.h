// Images. Each is a three-dimensional array of pixels, in which the layers of an array image are
// the last coordinate that it uses.

// How a channel's bits stand for a value: those cases of `Encoding` in
// runtime/src/image/format.rs that the library tests for.
#define ENCODING_SNORM 3
#define ENCODING_SRGB 4
#define ENCODING_HALF 5
#define ENCODING_FLOAT 6

// Written by runtime/src/image/descriptor.rs. A hot kernel is specialised on all that follows
// `bytes`, so the code that depends on those fields folds away.
typedef struct {
    global uchar *pixels;
    ulong bytes;
    long y_pitch, z_pitch;
    int width, height, depth;
    ushort channel_order, channel_type;
    // Where red, green, blue and alpha start in a pixel, and their widths, in bits. An absent
    // channel has no width. One that only repeats red has none in `written_bits`.
    uchar4 shifts, bits, written_bits;
    uchar pixel_bytes, encoding;
} __image;

#define DESCRIPTOR(image) __builtin_astype(image, constant __image *)
#define ADDRESS_MODE(sampler) ((sampler) & 0xe)

// Image types, each with the length of its coordinates and how many of those are not a layer.
#define SAMPLED_IMAGES \
    (image1d_t, , 1), (image1d_array_t, 2, 1), (image2d_t, 2, 2), (image2d_array_t, 4, 2), \
    (image3d_t, 4, 3)
#define COLOR_IMAGES SAMPLED_IMAGES, (image1d_buffer_t, , 1)
#define DEPTH_IMAGES (image2d_depth_t, 2, 2), (image2d_array_depth_t, 4, 2)

#define FLAT_IMAGES image2d_t, image2d_array_t, image2d_depth_t, image2d_array_depth_t
#define ALL_IMAGES image1d_t, image1d_buffer_t, image1d_array_t, FLAT_IMAGES, image3d_t

// The suffixes of `read_image` and `write_image`, each with its channel type.
#define CHANNEL_TYPES (f, float), (i, int), (ui, uint)

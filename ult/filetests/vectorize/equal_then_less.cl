// GivenAnIdThatEqualsALimitWhenComparingThemAgainThenItIsNotLess
typedef struct { uint a; short b; uchar c; char d; int e; } Packed;
#define PARAMETERS int pitch \
    , ulong count \
    , long stride \
    , global uint *restrict result \

#define ARGUMENTS pitch \
    , count \
    , stride \
    , result \

uint float_bits(float x) { return x != x ? 1 : as_uint(x); }
float helper8(PARAMETERS, Packed given, char *changed) {
    const int x = get_global_id(0);
    const int x_size = 16;
    const int y = get_global_id(1);
    const int id = ((y * x_size) + x);
    const long own5 = (id + (stride / 17));
    uint hash = 7;
    if (own5 < 79) {
        hash += 63;
    }
    return ((float)hash);
}
kernel void random(PARAMETERS) {
    const int x = get_global_id(0);
    const int x_size = 16;
    const int y = get_global_id(1);
    const int id = ((y * x_size) + x);
    const long own3 = (id + stride);
    uint hash = 0;
        char v7 = (1);
        if (count == ((x_size * pitch) + id)) {
            float v10 = helper8(ARGUMENTS, (Packed){(1), (1), (1), (1), (1)}, &v7);
            hash = hash * 31 + float_bits(v10);
        }
    result[own3] = hash;
}
// run: global=16,6 pitch=19 count=383 stride=8 result:uint=[0*416]
// expect: result=[0*87 1088421888 0*328]

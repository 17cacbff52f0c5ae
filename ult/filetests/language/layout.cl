// GivenAlignmentAttributesAndPragmasWhenLayingOutThenSizesAreAsInC
struct plain { char c; float3 v; short s; };
struct __attribute__((packed)) before { char c; int i; };
struct after { char c; int i; } __attribute__((packed));
struct field { char c; int i __attribute__((aligned(sizeof(long2)))); };
#pragma pack(push, 2)
struct pushed { char c; long l; };
#pragma pack(pop)
struct popped { char c; long l; int rest[]; };
typedef int wide __attribute__((aligned(32)));
typedef float quad __attribute__((ext_vector_type(4)));
enum big { SMALL = 1, LARGE = 0x100000000 };
_Static_assert(sizeof(quad) == 16 && vec_step(float3) == 4, "vectors");

kernel void k(global int *out, global struct after *packed) {
    int sizes[] = {sizeof(struct plain), sizeof(struct before), sizeof(struct after),
                   __builtin_offsetof(struct field, i), sizeof(struct pushed),
                   sizeof(struct popped), __alignof__(wide), sizeof(enum big), packed[1].i};
    for (int i = 0; i < sizeof sizes / sizeof *sizes; i++) out[i] = sizes[i];
}
// run: global=1 out=[0*9] packed:uchar=[0*6 1 2 0 0]
// expect: out=[48 5 5 16 10 16 32 8 513]

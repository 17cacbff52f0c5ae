// Conditional groups and their arithmetic.
#define A 3
#define B(x) (x * 2u)
#if defined(A) && !defined B || (A << 2 | 1) % 5 == 'a' - 94
#define R 1
#elif -1 < B(0) ? 1 / 0 : ~0x7fffffffffffffff >> 63
#define R 2
#else
#define R 3
#endif
#ifndef R
#error R is "not" defined
#elif 0 && 1 / 0
#  if unknown(
#  bad directive
#  else
#  endif
#elif __has_builtin(__builtin_expect) + __OPENCL_C_VERSION__ >= CL_VERSION_1_2
#undef A
#endif
#ifdef cl_khr_fp64
#warning doubles are in use
#endif
#
kernel void k(global int *out) {
    *out = R;
}

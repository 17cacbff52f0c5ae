// Headers, line control and pragmas. The fuzzer supplies once.h, and this text as self.h.
#ifndef GUARD
#define GUARD
#define TEXT(x) #x
#define NAME(x) TEXT(x.h)
#define DO(x) _Pragma(TEXT(x))
#include "once.h"
#include <once.h>
#include NAME(self)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma pack(push, 1)
struct tight { char c; int i; };
DO(pack(pop))
#line 100 "other.cl"
kernel void k(global struct tight *out, float x) {
#pragma OPENCL FP_CONTRACT OFF
    DO(unroll 2)
    for (int i = 0; i < 9; i++) out[i].i = ONCE(i) + x * x + sizeof(__FILE__);
#pragma unknown "thing"
}
#else
# 7 "marked.h"
constant int inner = __LINE__;
#endif

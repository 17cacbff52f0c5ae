// GivenHalvesAsValuesWhenRunningThenTheyPassThroughMemoryLoopsAndGroupsIntact
// options: -cl-std=CL3.1
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
_Static_assert(__OPENCL_C_VERSION__ == CL_VERSION_3_1 && sizeof(half3) == 8, "");
constant half2 steps = (half2)(0.5h, M_PI_H);

// From 2048 on, adding 1 changes nothing.
kernel void count(global int *trips, half start) {
    size_t i = get_global_id(0);
    half sum = start;
    for (int trip = 0; trip < trips[i]; trip++) sum++;
    trips[i] = sum + steps.x * 4;
}
// run: count global=5 trips=[0 1 2 3 9] start=0x67fe
// expect: trips=[2048 2048 2050 2050 2050]

// The second is a signalling NaN, which is only copied.
kernel void choose(global half *x, global float *read) {
    size_t i = get_global_id(0);
    half either = i < 2 ? x[i] : -x[i];
    read[i] = either;
    x[i] = either;
}
// run: choose global=3 x=[0x3c00 0x7c01 0x4000] read=[0*3]
// expect: x=[0x3c00 0x7c01 0xc000] read=[1 nan -2]

kernel void share(global half *x, global float *out) {
    local half tile[8];
    event_t copied = async_work_group_copy(tile, x, 8, 0);
    wait_group_events(1, &copied);
    size_t i = get_local_id(0);
    half2 pair = shuffle(vload2(i, tile), (ushort2)(1, 0));
    vstore2(pair, i, x);
    out[i] = work_group_scan_inclusive_add(pair.x) + work_group_reduce_max(pair.y);
}
// run: share global=4 local=4 x=[0x3c00 0x4000 0x4200 0x4400 0 0x4500 0xbc00 0x4600] out=[0*4]
// expect: x=[0x4000 0x3c00 0x4400 0x4200 0x4500 0 0x4600 0xbc00] out=[5 9 14 20]

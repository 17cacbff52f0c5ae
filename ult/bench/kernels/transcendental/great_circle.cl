// Distances on a sphere by the haversine formula, in double.
//! small n=20000
//! large n=1000000
//! in latitude = double(n) random(-1.5, 1.5)
//! in longitude = double(n) random(-3.1, 3.1)
//! out km = double(n)
//! run great_circle(latitude, longitude, double(0.9), double(0.1), km) global(n)
//! tolerance 0.0000000001

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void great_circle(__global const double *latitude, __global const double *longitude,
                           double from_latitude, double from_longitude, __global double *km)
{
    size_t i = get_global_id(0);
    double north = sin(0.5 * (latitude[i] - from_latitude));
    double east = sin(0.5 * (longitude[i] - from_longitude));
    double a = north * north + cos(from_latitude) * cos(latitude[i]) * east * east;
    km[i] = 2.0 * 6371.0 * atan2(sqrt(a), sqrt(1.0 - a));
}

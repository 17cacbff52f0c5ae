// Asian option pay-offs in double, with Box-Muller normals from a generator in each item.
//! small n=1*K
//! large n=32*K
//! out payoff = double(n)
//! run simulate(payoff, int(32), double(0.001), double(0.04)) global(n) local(64)
//! tolerance 0.0000000001

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

double uniform(uint *state)
{
    uint x = *state;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    *state = x;
    return (x + 0.5) / 4294967296.0;
}

__kernel void simulate(__global double *payoff, int steps, double drift, double shock)
{
    uint state = (uint)get_global_id(0) * 2654435761u + 1u;
    double price = 100.0, total = 0.0;
    for (int step = 0; step < steps; step++) {
        double radius = sqrt(-2.0 * log(uniform(&state)));
        double normal = radius * cos(2.0 * M_PI * uniform(&state));
        price *= exp(drift + shock * normal);
        total += price;
    }
    payoff[get_global_id(0)] = fmax(total / steps - 95.0, 0.0);
}

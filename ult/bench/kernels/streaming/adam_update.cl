// One step of the Adam optimiser.
//! small n=60000
//! large n=3000000
//! in gradient = float(n) random(-1, 1)
//! inout weight = float(n) random(-1, 1)
//! inout mean = float(n) random(-0.1, 0.1)
//! inout variance = float(n) random(0, 0.1)
//! run adam(weight, mean, variance, gradient, float(0.01), float(0.9), float(0.999), int(n)) global(n) local(64)
//! tolerance 0.00001

__kernel void adam(__global float *weight, __global float *mean, __global float *variance,
                   __global const float *gradient, float rate, float beta1, float beta2, int n)
{
    const int i = get_global_id(0);
    if (i >= n)
        return;
    float g = gradient[i];
    float m = beta1 * mean[i] + (1.0f - beta1) * g;
    float v = beta2 * variance[i] + (1.0f - beta2) * g * g;
    mean[i] = m;
    variance[i] = v;
    weight[i] -= rate * m / (sqrt(v) + 1e-8f);
}

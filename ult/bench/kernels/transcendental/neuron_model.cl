// Fifty steps of a nerve cell's gates.
//! small n=1*K
//! large n=64*K
//! inout v = float(n) random(-70, -60)
//! run fire(v, float(0.01)) global(n)
//! tolerance 0.01

kernel void fire(global float *voltage, float dt) {
    float v = voltage[get_global_id(0)], m = 0.05f, h = 0.6f, n = 0.32f;
    for (int s = 0; s < 50; s++) {
        m += dt * (0.1f * (v + 40) / (1 - exp(-(v + 40) / 10)) * (1 - m) - 4 * exp(-(v + 65) / 18) * m);
        h += dt * (0.07f * exp(-(v + 65) / 20) * (1 - h) - h / (1 + exp(-(v + 35) / 10)));
        n += dt * (0.01f * (v + 55) / (1 - exp(-(v + 55) / 10)) * (1 - n) - 0.125f * exp(-(v + 65) / 80) * n);
        v += dt * (1 - 120 * pow(m, 3) * h * (v - 50) - 36 * pow(n, 4) * (v + 77) - 0.3f * (v + 54.4f));
    }
    voltage[get_global_id(0)] = v;
}

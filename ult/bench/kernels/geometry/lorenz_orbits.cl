// Fourth-order Runge-Kutta steps along many orbits, in double.
//! small n=1*K
//! large n=64*K
//! inout state = double(n, 4) random(-10, 10)
//! run integrate(state, double(0.002), int(100)) global(n)
//! tolerance 0.000001

double3 slope(double3 p) {
    return (double3)(10.0 * (p.y - p.x), p.x * (28.0 - p.z) - p.y, p.x * p.y - 8.0 / 3.0 * p.z);
}

kernel void integrate(global double3 *state, double dt, int steps) {
    double3 p = state[get_global_id(0)];
    for (int i = 0; i < steps; i++) {
        double3 k1 = slope(p), k2 = slope(p + 0.5 * dt * k1), k3 = slope(p + 0.5 * dt * k2), k4 = slope(p + dt * k3);
        p += dt / 6.0 * (k1 + 2.0 * (k2 + k3) + k4);
    }
    vstore3(p, 0, (global double *)(state + get_global_id(0)));
}

// Fluxes from four neighbours of each cell of an unstructured mesh.
//! small n=8*K
//! large n=512*K
//! in near = int(4, n) random(-2, n)
//! in normal = float(12, n) random(-1, 1)
//! in state = float(5, n) random(1, 2)
//! out flux = float(5, n)
//! run fluxes(near, normal, state, flux, int(n)) global(n) local(192)
//! tolerance 0.001

kernel void fluxes(global const int *near, global const float *normal, global const float *state, global float *flux, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float own[5], f[5] = {0};
    for (int k = 0; k < 5; k++) own[k] = state[k * n + i];
    for (int j = 0; j < 4; j++) {
        int o = near[j * n + i];
        float3 v = (float3)(normal[j * n + i], normal[(j + 4) * n + i], normal[(j + 8) * n + i]);
        if (o >= 0) {
            float s = sqrt(1.4f * state[4 * n + o] / state[o]) * length(v);
            for (int k = 0; k < 5; k++) f[k] += s * (own[k] - state[k * n + o]);
        } else if (o == -1) {
            f[1] += v.x * own[4]; f[2] += v.y * own[4]; f[3] += v.z * own[4];
        }
    }
    for (int k = 0; k < 5; k++) flux[k * n + i] = f[k];
}

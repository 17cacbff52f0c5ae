// The eight nearest points to each query, kept sorted in a private array.
//! small n=1*K points=256
//! large n=16*K points=1024
//! in query = float(n, 2) random(0, 1)
//! in point = float(points, 2) random(0, 1)
//! out nearest = float(n, 8)
//! run find(query, point, int(points), nearest) global(n) local(64)
//! tolerance 0.0001

#define K 8

__kernel void find(__global const float2 *query, __global const float2 *point, int points, __global float *nearest) {
    int id = get_global_id(0);
    float best[K];
    for (int k = 0; k < K; k++) best[k] = INFINITY;
    for (int p = 0; p < points; p++) {
        float2 d = query[id] - point[p];
        float squared = dot(d, d);
        if (squared < best[K - 1]) {
            int k = K - 1;
            while (k > 0 && best[k - 1] > squared) {
                best[k] = best[k - 1];
                k--;
            }
            best[k] = squared;
        }
    }
    for (int k = 0; k < K; k++) nearest[id * K + k] = sqrt(best[k]);
}

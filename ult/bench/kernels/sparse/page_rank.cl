// Pulls rank along incoming edges.
//! small n=8000
//! large n=400000
//! in first = int(n+1) ramp(10, 9)
//! in from = int(10*n+16) random(0, n)
//! in degree = int(n) random(1, 20)
//! in rank = float(n) random(0, 1)
//! out next = float(n)
//! run pull(first, from, degree, rank, next, int(n)) global(n) local(64)
//! tolerance 0.00001

kernel void pull(global const int *first, global const int *from, global const int *degree, global const float *rank, global float *next, int n) {
    int v = get_global_id(0);
    if (v >= n) return;
    float s = 0;
    for (int e = first[v]; e < first[v + 1]; e++) { int u = from[e]; s += rank[u] / degree[u]; }
    next[v] = 0.15f / n + 0.85f * s;
}

// Finds each point's nearest centre. Features are stored one plane after another.
//! small n=8000
//! large n=400000
//! let features=16 clusters=12
//! in points = float(features, n) random(0, 1)
//! in centres = float(clusters, features) random(0, 1)
//! out label = int(n)
//! out distance = float(n)
//! run assign(points, centres, label, distance, int(n), int(clusters), int(features)) global(n)
//! tolerance 0.0001
//! flops 3*n*features*clusters

__kernel void assign(__global const float *points, __global const float *centres,
                     __global int *label, __global float *distances, int n, int clusters,
                     int features)
{
    int point = get_global_id(0);
    float best = FLT_MAX;
    int nearest = 0;
    for (int c = 0; c < clusters; c++) {
        float squared = 0.0f;
        for (int f = 0; f < features; f++) {
            float d = points[f * n + point] - centres[c * features + f];
            squared += d * d;
        }
        if (squared < best) {
            best = squared;
            nearest = c;
        }
    }
    label[point] = nearest;
    distances[point] = best;
}

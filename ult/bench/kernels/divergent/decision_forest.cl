// Walks each sample down 16 binary trees, whose leaves lie at different depths.
//! small n=4000
//! large n=100000
//! let trees=16 nodes=1023 features=24
//! in samples = float(n, features) random(0, 1)
//! in feature = int(trees, nodes) random(-3, features)
//! in threshold = float(trees, nodes) random(0.2, 0.8)
//! out score = float(n)
//! run predict(samples, feature, threshold, score, int(trees), int(nodes), int(features)) global(n)
//! tolerance 0.00001

__kernel void predict(__global const float *samples, __global const int *feature,
                      __global const float *threshold, __global float *score, int trees, int nodes,
                      int features)
{
    __global const float *sample = samples + get_global_id(0) * features;
    float total = 0.0f;
    for (int tree = 0; tree < trees; tree++) {
        int root = tree * nodes, node = 0;
        while (2 * node + 2 < nodes) {
            int f = feature[root + node];
            if (f < 0)
                break;
            node = 2 * node + (sample[f] < threshold[root + node] ? 1 : 2);
        }
        total += threshold[root + node];
    }
    score[get_global_id(0)] = total / trees;
}

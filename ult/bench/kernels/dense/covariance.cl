// The covariance of columns, an item for each pair.
//! small m=96 n=256
//! large m=512 n=1024
//! in data = float(n, m) random(-1, 1)
//! in mean = float(m) random(-0.1, 0.1)
//! out cov = float(m, m)
//! run covariance(data, mean, cov, int(m), int(n)) global(m, m) local(16, 16)
//! tolerance 0.0001

kernel void covariance(global const float *data, global const float *mean, global float *cov, int m, int n) {
    int a = get_global_id(0), b = get_global_id(1);
    if (a < b) return;
    float sum = 0.0f;
    for (int i = 0; i < n; i++)
        sum += (data[i * m + a] - mean[a]) * (data[i * m + b] - mean[b]);
    cov[a * m + b] = cov[b * m + a] = sum / (n - 1);
}

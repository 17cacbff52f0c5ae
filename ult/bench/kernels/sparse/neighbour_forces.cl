// Softened Lennard-Jones forces over a neighbour list, with a cut-off.
//! small n=4*K
//! large n=128*K
//! let neighbours=48
//! in position = float(n, 4) random(0, 4)
//! in list = int(neighbours, n) random(0, n)
//! out force = float(n, 4)
//! run forces(position, list, force, int(neighbours), float(9), int(n)) global(n) local(128)
//! tolerance 0.001

__kernel void forces(__global const float4 *position, __global const int *list,
                     __global float4 *force, int neighbours, float cutoff2, int n)
{
    int atom = get_global_id(0);
    float3 here = position[atom].xyz;
    float3 total = (float3)(0.0f);
    for (int j = 0; j < neighbours; j++) {
        float3 d = here - position[list[j * n + atom]].xyz;
        float r2 = dot(d, d) + 0.8f;
        if (r2 < cutoff2) {
            float inv2 = 1.0f / r2;
            float inv6 = inv2 * inv2 * inv2;
            total += d * (inv2 * inv6 * (48.0f * inv6 - 24.0f));
        }
    }
    force[atom] = (float4)(total, 0.0f);
}

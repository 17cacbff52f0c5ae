// The pull of every body on every other. A sub-group loads 16 bodies, and shares them by shuffles.
//! small n=512
//! large n=4*K
//! in bodies = float(n, 4) random(0.1, 1)
//! out pulls = float(n, 4)
//! run attract(bodies, pulls, int(n)) global(n) local(64)
//! tolerance 0.001
//! flops 20*n*n
//! options -cl-std=CL3.0

__attribute__((intel_reqd_sub_group_size(16)))
kernel void attract(global const float4 *bodies, global float4 *pulls, int n) {
    float3 own = bodies[get_global_id(0)].xyz, pull = 0.0f;
    for (int first = 0; first < n; first += get_sub_group_size()) {
        float4 held = bodies[first + get_sub_group_local_id()];
        for (uint j = 0; j < get_sub_group_size(); j++) {
            float3 other = (float3)(sub_group_shuffle(held.x, j), sub_group_shuffle(held.y, j),
                                    sub_group_shuffle(held.z, j));
            float3 apart = other - own;
            float inverse = rsqrt(dot(apart, apart) + 0.01f);
            pull += apart * (sub_group_shuffle(held.w, j) * inverse * inverse * inverse);
        }
    }
    pulls[get_global_id(0)] = (float4)(pull, 0.0f);
}

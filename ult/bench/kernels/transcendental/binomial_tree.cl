// Option prices on a binomial lattice, a group for each option and an item for each leaf.
//! small n=64
//! large n=4*K
//! in seed = float(n, 4) random(0, 1)
//! out price = float(n, 4)
//! run lattice(int(254), seed, price, local(16*255), local(16*255)) global(255*n) local(255)
//! tolerance 0.001

kernel void lattice(int steps, global const float4 *seed, global float4 *price, local float4 *a, local float4 *b) {
    int tid = get_local_id(0);
    float4 r = seed[get_group_id(0)];
    float4 spot = mix((float4)5.0f, (float4)30.0f, r), strike = mix((float4)1.0f, (float4)20.0f, r);
    float4 dt = mix((float4)0.25f, (float4)10.0f, r) / (float)steps, jump = 0.3f * sqrt(dt);
    float4 growth = exp(0.02f * dt), up = exp(jump), chance = (growth - 1.0f / up) / (up - 1.0f / up);
    float4 rise = chance / growth, fall = (1.0f - chance) / growth;
    a[tid] = fmax(spot * exp(jump * (2.0f * tid - steps)) - strike, 0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = steps; j > 0; j -= 2) {
        if (tid < j) b[tid] = rise * a[tid + 1] + fall * a[tid];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (tid < j - 1) a[tid] = rise * b[tid + 1] + fall * b[tid];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (tid == 0) price[get_group_id(0)] = a[0];
}

// All-pairs gravity on float4, with bodies staged through local memory.
//! small n=1*K
//! large n=6*K
//! in body = float(n, 4) random(0.1, 10)
//! out acceleration = float(n, 4)
//! run gravity(body, acceleration, local(16*128), float(0.01), int(n)) global(n) local(128)
//! tolerance 0.001
//! flops 20*n*n

float4 pull(float4 self, float4 other, float softening)
{
    float4 d = (float4)(other.xyz - self.xyz, 0.0f);
    float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
    return d * (other.w * inverse * inverse * inverse);
}

__kernel void gravity(__global const float4 *body, __global float4 *acceleration,
                      __local float4 *tile, float softening, int n)
{
    const int lid = get_local_id(0), size = get_local_size(0);
    float4 self = body[get_global_id(0)];
    float4 total = 0.0f;
    for (int base = 0; base < n; base += size) {
        tile[lid] = body[base + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++)
            total += pull(self, tile[j], softening);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    acceleration[get_global_id(0)] = total;
}

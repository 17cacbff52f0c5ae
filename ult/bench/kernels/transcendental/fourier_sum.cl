// A non-uniform Fourier sum: a sine and a cosine for each pair of voxel and sample.
//! small n=1*K samples=128
//! large n=16*K samples=256
//! in voxel = float(n, 4) random(-1, 1)
//! in sample = float(samples, 4) random(-4, 4)
//! out field = float(n, 2)
//! run fourier_sum(voxel, sample, int(samples), field) global(n) local(256)
//! tolerance 0.001

__kernel void fourier_sum(__global const float4 *voxel, __constant float4 *sample, int samples,
                          __global float2 *field)
{
    float3 position = voxel[get_global_id(0)].xyz;
    float real = 0.0f, imaginary = 0.0f;
    for (int k = 0; k < samples; k++) {
        float phase = 2.0f * M_PI_F * dot(sample[k].xyz, position);
        real += sample[k].w * cos(phase);
        imaginary += sample[k].w * sin(phase);
    }
    field[get_global_id(0)] = (float2)(real, imaginary);
}

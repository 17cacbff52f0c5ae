// Sphere tracing towards a torus and a box over a floor. Grazing rays are chaotic.
//! small w=128 h=96
//! large w=512 h=384
//! out depth = float(w, h)
//! run march(depth, int(w), int(h)) global(w, h) local(8, 8)
//! tolerance 0.02

float torus(float3 p, float major, float minor)
{
    return length((float2)(length(p.xz) - major, p.y)) - minor;
}

float box(float3 p, float3 extent)
{
    return length(fmax(fabs(p) - extent, 0.0f)) - 0.05f;
}

float scene(float3 p)
{
    float shapes = fmin(torus(p - (float3)(-1.0f, 0.0f, 4.0f), 1.0f, 0.3f),
                        box(p - (float3)(1.4f, 0.0f, 4.5f), (float3)(0.6f, 0.9f, 0.6f)));
    return fmin(shapes, p.y + 1.0f);
}

__kernel void march(__global float *depth, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    float3 origin = (float3)(0.0f, 1.0f, 0.0f);
    float3 direction = normalize((float3)((x - 0.5f * w) / h, (0.3f * h - y) / h, 1.0f));
    float t = 0.0f;
    for (int step = 0; step < 96; step++) {
        float gap = scene(origin + t * direction);
        if (gap < 0.001f)
            break;
        t += gap;
        if (t > 20.0f) {
            t = 20.0f;
            break;
        }
    }
    depth[y * w + x] = t;
}

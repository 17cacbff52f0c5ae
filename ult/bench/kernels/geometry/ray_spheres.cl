// Shades the nearest of 32 spheres and casts a shadow ray. Edge pixels may flip.
//! small w=160 h=120
//! large w=800 h=600
//! in spheres = float(32, 8) random(0, 1)
//! out colour = float(w, h, 4)
//! run render(spheres, int(32), colour, int(w), int(h)) global(w, h) local(16, 8)
//! tolerance 0.2

typedef struct { float4 shape; float4 colour; } Sphere;
typedef struct { float3 origin; float3 direction; } Ray;
typedef struct { float t; int sphere; } Hit;

static float3 centre_of(__global const Sphere *s)
{
    return s->shape.xyz * 8.0f + (float3)(-4.0f, -4.0f, 6.0f);
}

static bool intersect(const Ray *ray, __global const Sphere *s, float *t)
{
    float3 offset = centre_of(s) - ray->origin;
    float radius = 0.3f + 0.6f * s->shape.w;
    float b = dot(offset, ray->direction);
    float discriminant = b * b - dot(offset, offset) + radius * radius;
    if (discriminant < 0.0f)
        return false;
    *t = b - sqrt(discriminant);
    return *t > 0.01f;
}

static Hit trace(Ray ray, __global const Sphere *spheres, int count)
{
    Hit hit = {MAXFLOAT, -1};
    for (int i = 0; i < count; i++) {
        float t;
        if (intersect(&ray, &spheres[i], &t) && t < hit.t) {
            hit.t = t;
            hit.sphere = i;
        }
    }
    return hit;
}

__kernel void render(__global const Sphere *spheres, int count, __global float4 *colour, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    Ray ray = {(float3)(0.0f), normalize((float3)(x - 0.5f * w, y - 0.5f * h, (float)h))};
    Hit hit = trace(ray, spheres, count);
    float4 result = (float4)(0.2f, 0.3f, 0.5f, 1.0f);
    if (hit.sphere >= 0) {
        Ray shadow = {ray.origin + hit.t * ray.direction, normalize((float3)(1.0f, 2.0f, -2.0f))};
        float3 normal = normalize(shadow.origin - centre_of(&spheres[hit.sphere]));
        float light = max(dot(normal, shadow.direction), 0.0f);
        if (trace(shadow, spheres, count).sphere >= 0)
            light *= 0.5f;
        result.xyz = spheres[hit.sphere].colour.xyz * (0.3f + 0.7f * light);
    }
    colour[y * w + x] = result;
}

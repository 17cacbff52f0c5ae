// Advances an array of particle structs, which bounce off a floor.
//! small n=16000
//! large n=1500000
//! inout particles = float(n, 8) random(0.01, 1)
//! run advance(particles, float(0.125), float(0, -9.75, 0, 0), uint(n)) global(n) local(64)
//! tolerance 0.0001

typedef struct {
    float x, y, z;
    float vx, vy, vz;
    float mass;
    float age;
} Particle;

void bounce(Particle *p)
{
    if (p->y < 0.0f) {
        p->y = -p->y;
        p->vy *= -0.8f;
    }
}

__kernel void advance(__global Particle *particles, float dt, float4 gravity, uint n)
{
    uint i = get_global_id(0);
    if (i >= n)
        return;
    Particle p = particles[i];
    float3 v = (float3)(p.vx, p.vy, p.vz);
    v += dt * (gravity.xyz - 0.02f * length(v) / p.mass * v);
    p.vx = v.x;
    p.vy = v.y;
    p.vz = v.z;
    p.x += dt * v.x;
    p.y += dt * v.y;
    p.z += dt * v.z;
    p.age += dt;
    bounce(&p);
    particles[i] = p;
}

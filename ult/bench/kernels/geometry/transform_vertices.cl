// Transforms packed three-float positions by a matrix, and normals by a quaternion.
//! small n=20000
//! large n=1200000
//! in positions = float(n, 3) random(-1, 1)
//! in normals = float(n, 3) random(0.1, 1)
//! in matrix = float(16) random(-1, 1)
//! out clip = float(n, 4)
//! out turned = float(n, 3)
//! run transform(positions, normals, matrix, float(0.5, 0.5, -0.5, 0.5), clip, turned) global(n)
//! tolerance 0.0001

inline float3 turn(float4 q, float3 v)
{
    return v + 2.0f * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

kernel void transform(global const float *positions, global const float *normals,
                      constant float4 *matrix, float4 q, global float4 *clip, global float *turned)
{
    size_t i = get_global_id(0);
    float4 p = (float4)(vload3(i, positions), 1.0f);
    clip[i] = (float4)(dot(matrix[0], p), dot(matrix[1], p), dot(matrix[2], p), dot(matrix[3], p));
    vstore3(normalize(turn(q, vload3(i, normals))), i, turned);
}

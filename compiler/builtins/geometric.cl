// Geometric functions.
//
// A sum of squares outside `SAFE_SUM..INFINITY` has overflowed or lost precision. It is then taken
// again of the vector times `RESCALE` or its inverse, which are powers of two.

__for(T, FLOAT_TYPES)
T dot(T a, T b) { return a * b; }

__for(T, FLOAT_TYPES)
T dot(T##2 a, T##2 b) { return __ir_fma(a.y, b.y, a.x * b.x); }

__for(T, FLOAT_TYPES)
T dot(T##3 a, T##3 b) { return __ir_fma(a.z, b.z, dot(a.xy, b.xy)); }

__for(T, FLOAT_TYPES)
T dot(T##4 a, T##4 b) { return __ir_fma(a.w, b.w, dot(a.xyz, b.xyz)); }

// Not fused, so that the product of a vector with itself is exactly zero.
__for(T, FLOAT_TYPES)
T##3 cross(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

__for(T, FLOAT_TYPES)
T##4 cross(T##4 a, T##4 b) { return (T##4)(cross(a.xyz, b.xyz), (T)0); }

__for((T, SAFE_SUM), (float, 0x1p-100f), (double, 0x1p-900))
bool __needs_rescaling(T sum) { return !__RELAXED_MATH & ((sum < SAFE_SUM) | (sum == INFINITY)); }

__for(T, FLOAT_TYPES)
T length(T p) { return __ir_fabs(p); }

__for((T, RESCALE), (float, 0x1p100f), (double, 0x1p600)) __for(N, 2, 3, 4)
T length(T##N p) {
    T sum = dot(p, p), undo = 1;
    if (RARELY(__needs_rescaling(sum))) {
        T##N scaled = p * (sum < 1 ? RESCALE : 1 / RESCALE);
        undo = sum < 1 ? 1 / RESCALE : RESCALE;
        sum = dot(scaled, scaled);
    }
    return __ir_fsqrt(sum) * undo;
}

__for(T, FLOAT_TYPES) __for(N, , 2, 3, 4)
T distance(T##N a, T##N b) { return length(a - b); }

__for((T, RESCALE), (float, 0x1p100f), (double, 0x1p600)) __for(N, , 2, 3, 4)
T##N normalize(T##N p) {
    T sum = dot(p, p), undo = 1;
    if (RARELY(__needs_rescaling(sum))) {
        // Scale up before dividing and down after it, so that no small element underflows.
        T##N scaled = p * (sum < 1 ? RESCALE : 1 / RESCALE);
        if (sum < 1) p = scaled;
        else undo = 1 / RESCALE;
        sum = dot(scaled, scaled);
        if (sum == INFINITY) {
            p = isinf(p) ? sign(p) : p * (T)0;
            sum = dot(p, p);
            undo = 1;
        }
    }
    T inverse = 1 / __ir_fsqrt(sum == 0 ? (T)1 : sum);
    return p * inverse * undo;
}

__for(N, , 2, 3, 4)
float fast_length(float##N p) { return half_sqrt(dot(p, p)); }

__for(N, , 2, 3, 4)
float fast_distance(float##N a, float##N b) { return fast_length(a - b); }

__for(N, , 2, 3, 4)
float##N fast_normalize(float##N p) {
    float sum = dot(p, p);
    return p * half_rsqrt(sum < FLT_MIN ? 1.0f : sum);
}

// Common functions.

__for(T, FLOAT_TYPES) __for(NAME, min, max) __elementwise
T NAME(T x, T y) { return __ir_f##NAME(y, x); }

__for(T, FLOAT_TYPES) __elementwise
T clamp(T x, T low, T high) { return fmin(fmax(x, low), high); }

__for(T, FLOAT_TYPES) __for(N, ALL_LENGTHS)
T##N degrees(T##N angle) { return angle * (T)57.295779513082320877; }

__for(T, FLOAT_TYPES) __for(N, ALL_LENGTHS)
T##N radians(T##N angle) { return angle * (T)0.017453292519943295769; }

__for(T, FLOAT_TYPES) __elementwise
T mix(T x, T y, T weight) { return __ir_fma(y - x, weight, x); }

__for(T, FLOAT_TYPES) __elementwise
T step(T edge, T x) { return x < edge ? (T)0 : (T)1; }

__for(T, FLOAT_TYPES) __elementwise
T smoothstep(T low, T high, T x) {
    T t = __ir_fmin(__ir_fmax((x - low) / (high - low), (T)0), (T)1);
    return t * t * __ir_fma((T)-2, t, (T)3);
}

__for(T, FLOAT_TYPES) __elementwise
T sign(T x) { return x > 0 ? (T)1 : x < 0 ? (T)-1 : x == 0 ? x : (T)0; }

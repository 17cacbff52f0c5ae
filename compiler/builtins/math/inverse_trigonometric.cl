// Inverse sine, cosine and tangent. Each comes in two units, given by a radian and a half turn.

// asin(a) up to a = 1/2, and beyond that acos(a) / 2, which is asin(sqrt((1 - a) / 2)).
__for(T, FLOAT_TYPES)
T __folded_asin(T a) {
    T square = AT_MOST(a * a, FMA(a, (T)-0.5f, (T)0.5f));
    T s = a > 0.5f ? SQRT(square) : a;
    return FMA(s * square, __asin_poly(square), s);
}

__for((T, U), FLOAT_PAIRS) __for((SUFFIX, RADIAN, HALF_TURN), ANGLE_UNITS) __elementwise
T asin##SUFFIX(T x) {
    T a = ABS(x), angle = __folded_asin(a);
    angle = a > 0.5f ? FMA(angle, -2 * RADIAN(T), 0.5f * HALF_TURN(T)) : angle * RADIAN(T);
    return FLIP(T, U, angle, SIGN_OF(U, x));
}

__for((T, U), FLOAT_PAIRS) __for((SUFFIX, RADIAN, HALF_TURN), ANGLE_UNITS) __elementwise
T acos##SUFFIX(T x) {
    T a = ABS(x), angle = FLIP(T, U, __folded_asin(a), SIGN_OF(U, x));
    T outer = FMA(angle, 2 * RADIAN(T), x < 0 ? HALF_TURN(T) : 0);
    return a > 0.5f ? outer : FMA(angle, -RADIAN(T), 0.5f * HALF_TURN(T));
}

__for((T, U), FLOAT_PAIRS) __for((SUFFIX, RADIAN, HALF_TURN), ANGLE_UNITS) __elementwise
T atan##SUFFIX(T x) {
    T a = ABS(x), t = AT_MOST(a, 1 / a);
    T slope = __atan_poly(t * t) * RADIAN(T);
    // Rounded, pi / 2 is a third of an ulp out, which programs that compare with their host notice.
    T rest = HALF_TURN(T) == 1 ? 0 : 0.5f * (PI_HIGH_##T - PI_##T + PI_MIDDLE_##T);
    T angle = a > 1 ? 0.5f * HALF_TURN(T) - FMA(t, slope, -rest) : t * slope;
    return FLIP(T, U, angle, SIGN_OF(U, x));
}

__for((T, U), FLOAT_PAIRS) __for((SUFFIX, RADIAN, HALF_TURN), ANGLE_UNITS) __elementwise
T atan2##SUFFIX(T y, T x) {
    T a = ABS(x), b = ABS(y);
    T t = AT_MOST(b, a) / AT_LEAST(a, b);
    t = a == b ? 0 : t;
    T slope = __atan_poly(t * t) * RADIAN(T);
    T angle = b > a ? FMA(-t, slope, 0.5f * HALF_TURN(T)) : t * slope;
    // The diagonal is apart so that it is exact, and takes in two zeros and two infinities.
    angle = (a == b) & (a != 0) ? 0.25f * HALF_TURN(T) : angle;
    angle = SIGN_OF(U, x) != 0 ? HALF_TURN(T) - angle : angle;
    return FLIP(T, U, angle, SIGN_OF(U, y));
}

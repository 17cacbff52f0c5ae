// Runs one program of a small register machine on many inputs.
//! small n=8*K
//! large n=512*K
//! in code = uchar(64, 4) random(0, 8)
//! in input = float(n, 2) random(-1, 1)
//! out output = float(n)
//! run interpret(code, int(64), input, output) global(n)
//! tolerance 0.01

__kernel void interpret(__constant uchar4 *code, int length, __global const float2 *input, __global float *output) {
    int id = get_global_id(0);
    float r[8];
    for (int i = 0; i < 8; i++) r[i] = i & 1 ? input[id].x * i : input[id].y + i;
    for (int pc = 0; pc < length; pc++) {
        uchar4 op = code[pc];
        float a = r[op.z], b = r[op.w], result;
        switch (op.x) {
        case 0: result = a + b; break;
        case 1: result = a - b; break;
        case 2: result = clamp(a * b, -8.0f, 8.0f); break;
        case 3: result = a / (1.0f + fabs(b)); break;
        case 4: result = fmax(a, b); break;
        case 5: result = sqrt(fabs(a) + 1.0f); break;
        case 6: result = 0.5f * (a + 1.0f); break;
        default: result = -a;
        }
        r[op.y] = result;
    }
    output[id] = r[0] + r[1] + r[2] + r[3];
}

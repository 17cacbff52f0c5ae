// Bias and GELU on activations stored as halves, four to an item.
//! small rows=64 cols=1024
//! large rows=2048 cols=2048
//! in src = half(rows, cols) random(-3, 3)
//! in bias = half(cols) random(-1, 1)
//! out dst = half(rows, cols)
//! run bias_gelu(src, bias, dst, int(cols/4)) global(rows*cols/4)
//! tolerance 0.002

kernel void bias_gelu(global const half *src, global const half *bias, global half *dst, int pitch)
{
    int i = get_global_id(0);
    float4 x = vload_half4(i, src) + vload_half4(i % pitch, bias);
    float4 y = 0.5f * x * (1.0f + tanh(0.7978846f * (x + 0.044715f * x * x * x)));
    vstore_half4(y, i, dst);
}

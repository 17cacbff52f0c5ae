// The scaled and masked products of queries and keys in halves, with an item for each pair.
//! small tokens=128 heads=2
//! large tokens=512 heads=8
//! in queries = half(heads, tokens, 64) random(-1, 1)
//! in keys = half(heads, tokens, 64) random(-1, 1)
//! out scores = half(heads, tokens, tokens)
//! run scores(queries, keys, scores, int(tokens)) global(tokens, tokens, heads) local(16, 8, 1)
//! tolerance 0.005

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void scores(global const half4 *queries, global const half4 *keys, global half *out, int tokens) {
    const int key = get_global_id(0), query = get_global_id(1), first = get_global_id(2) * tokens;
    half sum = 0;
    for (int d = 0; d < 16; d++)
        sum += dot(queries[(first + query) * 16 + d], keys[(first + key) * 16 + d]);
    out[(first + query) * tokens + key] = key <= query ? sum * 0.125h : -8.0h;
}

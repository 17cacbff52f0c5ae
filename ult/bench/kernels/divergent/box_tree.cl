// Counts the boxes that hold each point, walking a bounding hierarchy with a private stack.
//! small n=4*K nodes=1023
//! large n=64*K nodes=16383
//! in box = float(nodes, 4) random(0, 1)
//! in point = float(n, 2) random(0, 1)
//! out hits = int(n)
//! run count(box, int(nodes), point, hits) global(n) local(64)

typedef struct { float2 centre; float2 reach; } Box;

bool holds(global const Box *box, float2 p) {
    return all(fabs(p - box->centre) < 0.35f + 0.3f * box->reach);
}

kernel void count(global const Box *box, int nodes, global const float2 *point, global int *hits) {
    float2 p = point[get_global_id(0)];
    int stack[32], top = 0, found = 0;
    stack[top++] = 0;
    while (top > 0) {
        int node = stack[--top];
        if (node > 2 && !holds(box + node, p)) continue;
        if (2 * node + 2 < nodes) {
            stack[top++] = 2 * node + 2;
            stack[top++] = 2 * node + 1;
        } else {
            found++;
        }
    }
    hits[get_global_id(0)] = found;
}

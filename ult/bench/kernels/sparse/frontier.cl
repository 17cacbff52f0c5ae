// One level of a breadth-first search over adjacency lists.
//! small n=20000
//! large n=1*M
//! in first = int(n+1) ramp(6, 5)
//! in edges = int(6*n+8) random(0, n)
//! in active = uchar(n) random(0, 1.25)
//! in visited = uchar(n) random(0, 2)
//! out reached = uchar(n)
//! run expand(first, edges, active, visited, reached, int(n)) global(n) local(256)

__kernel void expand(__global const int *first, __global const int *edges, __global const char *active,
                     __global const char *visited, __global char *reached, int n) {
    int node = get_global_id(0);
    if (node < n && active[node]) {
        for (int e = first[node]; e < first[node + 1]; e++) {
            int other = edges[e];
            if (!visited[other]) reached[other] = 1;
        }
    }
}

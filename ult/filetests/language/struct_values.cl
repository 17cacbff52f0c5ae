// GivenStructsPassedByValueWhenChangedThenEachItemAndCallHasItsOwnCopy
typedef struct { int x, y; } pair;
typedef struct { int cells[200]; } large;

pair swapped(pair p) { int x = p.x; p.x = p.y; p.y = x; return p; }
int spoil(large l, int i) { l.cells[i] = -1; return l.cells[i + 1]; }

kernel void k(global int *out, pair given) {
    int id = get_global_id(0);
    given.x += id;
    pair other = id & 1 ? swapped(given) : given;
    large a, b;
    for (int i = 0; i < 200; i++) a.cells[i] = i;
    b = a;
    out[id] = other.x * 1000 + swapped(swapped(given)).x * 100 + spoil(b, id) * 10 + b.cells[id];
}
// run: global=3 out=[0*3] given:int=[1 7]
// expect: out=[1110 7221 3332]

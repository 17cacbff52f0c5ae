// GivenOperandsWithEffectsWhenShortCircuitingThenEachRunsAsOftenAsWritten
int bump(int *count) { return ++*count; }

kernel void k(global int *out, int zero) {
    int count = 0, cells[3] = {0}, i = 0;
    out[0] = zero && bump(&count);
    out[1] = !zero || bump(&count);
    out[2] = zero || bump(&count);
    out[3] = zero ? bump(&count) : -count;
    out[4] = bump(&count) ?: 9;
    cells[i++] += 5;
    count += bump(&count);
    out[5] = (i, cells[0] * 10 + i);
    out[6] = count + sizeof(bump(&count));
}
// run: global=1 out=[0*7] zero=0
// expect: out=[0 1 1 -1 2 51 10]

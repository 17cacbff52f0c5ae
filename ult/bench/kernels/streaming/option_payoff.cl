// Each branch loads the same two streams under its own mask.
//! small n=32*K
//! large n=8*M
//! in spot = double(n) random(10, 100)
//! in strike = double(n) random(10, 100)
//! in kind = char(n) random(0, 2)
//! out value = double(n)
//! run payoff(spot, strike, kind, value, double(0.97), int(n)) global(n)
//! tolerance 0.0000001

kernel void payoff(global const double *spot, global const double *strike, global const char *kind,
                   global double *value, double discount, int n) {
    size_t i = get_global_id(0);
    if (i >= n) return;
    if (kind[i]) value[i] = discount * fmax(spot[i] - strike[i], 0.0);
    else value[i] = discount * fmax(strike[i] - spot[i], 0.0);
}

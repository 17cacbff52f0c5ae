// Trial division.
//! small n=8*K
//! large n=200*K
//! out prime = uchar(n)
//! run is_prime(prime, uint(1000001)) global(n) local(64)

kernel void is_prime(global uchar *prime, uint first) {
    uint n = first + 2 * get_global_id(0);
    uchar answer = 1;
    for (uint d = 3; d * d <= n; d += 2)
        if (n % d == 0) { answer = 0; break; }
    prime[get_global_id(0)] = answer;
}

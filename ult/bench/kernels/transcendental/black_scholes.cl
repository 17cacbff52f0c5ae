// European option prices in float.
//! small n=32*K
//! large n=2*M
//! in spot = float(n) random(5, 30)
//! in strike = float(n) random(1, 100)
//! in years = float(n) random(0.25, 10)
//! out call = float(n)
//! out put = float(n)
//! run price(spot, strike, years, call, put, float(0.02), float(0.3)) global(n) local(128)
//! tolerance 0.0001

float normal_cdf(float d)
{
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f
                 + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

__kernel void price(__global const float *spot, __global const float *strike,
                    __global const float *years, __global float *call, __global float *put,
                    float rate, float volatility)
{
    int i = get_global_id(0);
    float s = spot[i], k = strike[i], t = years[i];
    float spread = volatility * sqrt(t);
    float d1 = (log(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
    float discounted = k * exp(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}

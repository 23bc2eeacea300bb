// exp, log and sin from correctly rounded operations alone, so that every CPU and GPU gives the
// same bits. exp and log are within 2 units in the last place.
#ifndef KMC_BASE_MATHS_H
#define KMC_BASE_MATHS_H

#include "physics/base/portable.h"

// ln 2 in two parts, whose sum is good to 107 bits.
#define LN2_HIGH 0x1.62e42fefa39efp-1
#define LN2_LOW 0x1.abc9e3b39803fp-56

// For a positive, finite and normal x.
PORTABLE double portable_log(double x) {
    // x = 2^exponent * m with m in [sqrt(1/2), sqrt(2)), and log m = 2 atanh((m - 1) / (m + 1)).
    const uint64_t root_half = 0x3fe6a09e667f3bcd, one = 0x3ff0000000000000;
    uint64_t biased = (bits_of_double(x) + (one - root_half)) >> 52;
    double m = double_of_bits(bits_of_double(x) - (biased << 52) + one);
    double exponent = double_of_bits(biased | 0x4330000000000000) - (0x1p52 + 1023);
    double ratio = (m - 1) / (m + 1), square = ratio * ratio, series = 2.0 / 21;
    UNROLLED
    for (int power = 19; power > 1; power -= 2)
        series = fma(series, square, 2.0 / power);
    return fma(exponent, LN2_HIGH, fma(ratio * square, series, 2 * ratio));
}

// 0 below -708, and infinite above 709.
PORTABLE double portable_exp(double x) {
    if (x < -708)
        return 0;
    if (x > 709)
        return INFINITY;
    // Adding 1.5 * 2^52 rounds x / ln 2 to a whole number, which lands in the low bits.
    double shifted = fma(x, 0x1.71547652b82fep0, 0x1.8p52), twos = shifted - 0x1.8p52;
    double rest = fma(twos, -LN2_LOW, fma(twos, -LN2_HIGH, x));
    double factorial = 6227020800, series = 1 / factorial;
    UNROLLED
    for (int power = 13; power > 0; power--) {
        factorial /= power;
        series = fma(series, rest, 1 / factorial);
    }
    return series * double_of_bits((bits_of_double(shifted) + 1023) << 52);
}

// sin(2 pi turns), to within 1e-15.
PORTABLE double portable_sin_of_turns(double turns) {
    double rest = turns - floor(turns + 0.5);
    rest = rest > 0.25 ? 0.5 - rest : rest < -0.25 ? -0.5 - rest : rest;
    double angle = rest * 0x1.921fb54442d18p2, series = 1;
    UNROLLED
    for (int power = 23; power > 1; power -= 2)
        series = fma(series, angle * angle * (-1.0 / (power * (power - 1))), 1.0);
    return angle * series;
}

#endif

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long long bits(double x) {
  long long word;
  memcpy(&word, &x, sizeof word);
  return word;
}

static double noise(long i) { return (double)(i * i % 10007 * 7919 % 10007) / 10007.0; }

static double normal(double d) {
  const double k = 1.0 / (1.0 + 0.2316419 * fabs(d));
  const double p =
      k *
      (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const double tail = 0.3989422804014327 * exp(-0.5 * d * d) * p;
  return d > 0.0 ? 1.0 - tail : tail;
}

int main(int argc, char** argv) {
  const long n = atol(argv[1]);
  double *spot = malloc(n * sizeof *spot), *strike = malloc(n * sizeof *strike),
         *years = malloc(n * sizeof *years);
  for (long i = 0; i < n; i++) {
    spot[i] = 5.0 + 25.0 * noise(3 * i);
    strike[i] = 1.0 + 99.0 * noise(3 * i + 1);
    years[i] = 0.25 + 9.75 * noise(3 * i + 2);
  }
  for (int r = 1; r < 9; r++) {
    const double rate = 0.01 * r, volatility = 0.3;
    double total = 0;
    for (long i = 0; i < n; i++) {
      const double spread = volatility * sqrt(years[i]);
      const double d1 =
          (log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
      total += spot[i] * normal(d1) - strike[i] * exp(-rate * years[i]) * normal(d1 - spread);
    }
    printf("%lld\n", bits(total));
  }
  free(spot), free(strike), free(years);
}

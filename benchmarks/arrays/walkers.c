// Samples a double well with n Metropolis walkers for 200 sweeps: their mean energy, and a
// histogram.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  double x, y, energy;
} Walker;

static double noise(long i) {
  uint64_t a = (uint64_t)(i + 1) * 6364136223846793005u;
  uint64_t b = (a ^ (a >> 32)) * 2862933555777941757u;
  return (double)(b >> 40) / 16777216.0;
}
static long bits(double x) {
  long b;
  memcpy(&b, &x, sizeof b);
  return b;
}

static Walker at(double x, double y) {
  return (Walker){x, y, 2.0 * (x * x - 1.0) * (x * x - 1.0) + (y - x) * (y - x)};
}

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  long n = atol(argv[1]);
  Walker* w = malloc(n * sizeof *w);
  for (long i = 0; i < n; i++) w[i] = at(0, 0);
  for (int b = 0; b < 4; b++) {
    double total = 0;
    for (long t = b * 50; t < b * 50 + 50; t++) {
      double energy = 0;
      for (long i = 0; i < n; i++) {
        long k = 3 * (t * n + i);
        Walker tried = at(w[i].x + (noise(k) - 0.5), w[i].y + (noise(k + 1) - 0.5));
        if (noise(k + 2) < exp(w[i].energy - tried.energy)) w[i] = tried;
        energy += w[i].energy;
      }
      total += energy / n;
    }
    printf("%ld\n", bits(total / 50.0));
  }
  long counts[16] = {0};
  for (long i = 0; i < n; i++) {
    long k = (long)((w[i].x + 2.0) * 4.0);
    counts[k < 0 ? 0 : k > 15 ? 15 : k]++;
  }
  for (int k = 0; k < 16; k++) printf("%ld\n", counts[k]);
  free(w);
}

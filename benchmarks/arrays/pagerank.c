// Ranks n pages by 80 rounds of power iteration over a sparse link matrix in compressed rows.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  long n = atol(argv[1]);
  if (n < 1) return 1;
  long* starts = calloc(n + 1, sizeof *starts);
  for (long i = 0; i < n; i++) starts[i + 1] = starts[i] + (long)(noise(i) * 16.0);
  long* sources = malloc(starts[n] * sizeof *sources);
  double *degree = calloc(n, sizeof *degree), *rank = malloc(n * sizeof *rank),
         *share = malloc(n * sizeof *share);
  for (long e = 0; e < starts[n]; e++) {
    double u = noise(n + e);
    sources[e] = (long)(u * u * n);
    degree[sources[e]] += 1;
  }
  for (long i = 0; i < n; i++) rank[i] = 1.0 / n;
  double change = 0, front = 0;
  for (int round = 0; round < 80; round++) {
    double lost = 0, moved = 0;
    for (long i = 0; i < n; i++) {
      share[i] = rank[i] / (degree[i] < 1.0 ? 1.0 : degree[i]);
      if (degree[i] == 0) lost += rank[i];
    }
    double base = (0.15 + 0.85 * lost) / n;
    for (long i = 0; i < n; i++) {
      double s = 0;
      for (long e = starts[i]; e < starts[i + 1]; e++) s += share[sources[e]];
      double next = base + 0.85 * s;
      moved += (next - rank[i]) * (next - rank[i]);
      rank[i] = next;
    }
    change += moved;
  }
  for (long i = 0; i < n / 2; i++) front += rank[i];
  printf("%ld\n%ld\n", bits(change), bits(front));
  free(starts), free(sources), free(degree), free(rank), free(share);
}

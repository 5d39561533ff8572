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

enum { K = 16, D = 8 };

int main(int argc, char** argv) {
  const long n = atol(argv[1]);
  double (*points)[D] = malloc(n * sizeof *points), centres[K][D];
  for (long i = 0; i < n; i++)
    for (int j = 0; j < D; j++) points[i][j] = noise(i * 8 + j) + noise(i / 7 + j);
  memcpy(centres, points, sizeof centres);
  for (int round = 0; round < 30; round++) {
    double sums[K][D] = {{0}};
    long counts[K] = {0};
    for (long i = 0; i < n; i++) {
      int best = 0;
      double least = INFINITY;
      for (int c = 0; c < K; c++) {
        double distance = 0;
        for (int j = 0; j < D; j++) {
          const double d = points[i][j] - centres[c][j];
          distance += d * d;
        }
        if (distance < least) least = distance, best = c;
      }
      for (int j = 0; j < D; j++) sums[best][j] += points[i][j];
      counts[best]++;
    }
    for (int c = 0; c < K; c++)
      for (int j = 0; j < D; j++) centres[c][j] = sums[c][j] / (counts[c] ? counts[c] : 1);
  }
  double total = 0;
  for (int c = 0; c < K; c++) {
    double row = 0;
    for (int j = 0; j < D; j++) row += centres[c][j];
    total += row;
  }
  printf("%lld\n", bits(total));
  free(points);
}

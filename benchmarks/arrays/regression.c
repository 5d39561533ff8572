// Fits a logistic regression to n rows of 12 standardised features by 150 steps of gradient
// descent.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { D = 12 };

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
  double (*x)[D] = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  double mean[D] = {0}, spread[D] = {0}, w[D] = {0};
  for (long i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < D; j++) mean[j] += x[i][j] = noise(i * D + j) * (j + 1);
    for (int j = 0; j < 8; j++) s += x[i][j];
    y[i] = s > 18.0;
  }
  for (int j = 0; j < D; j++) mean[j] /= n;
  for (long i = 0; i < n; i++)
    for (int j = 0; j < D; j++) x[i][j] -= mean[j], spread[j] += x[i][j] * x[i][j];
  for (int j = 0; j < D; j++) spread[j] = sqrt(spread[j] / n);
  for (long i = 0; i < n; i++)
    for (int j = 0; j < D; j++) x[i][j] /= spread[j];
  for (int step = 0; step < 150; step++) {
    double gradient[D] = {0};
    for (long i = 0; i < n; i++) {
      double z = 0;
      for (int j = 0; j < D; j++) z += x[i][j] * w[j];
      double residual = 1.0 / (1.0 + exp(-z)) - y[i];
      for (int j = 0; j < D; j++) gradient[j] += x[i][j] * residual;
    }
    for (int j = 0; j < D; j++) w[j] -= 0.5 * (gradient[j] / n);
  }
  for (int j = 0; j < D; j++) printf("%ld\n", bits(w[j]));
  free(x), free(y);
}

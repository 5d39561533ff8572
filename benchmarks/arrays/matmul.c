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

/* Row by row, in place. Each element still sums its products by rising k. */
static void multiply_into(long n, double* restrict a, const double* restrict b,
                          double* restrict row) {
  for (long i = 0; i < n; i++) {
    memset(row, 0, n * sizeof *row);
    for (long k = 0; k < n; k++)
      for (long j = 0; j < n; j++) row[j] += a[i * n + k] * b[k * n + j];
    memcpy(a + i * n, row, n * sizeof *row);
  }
}

int main(int argc, char** argv) {
  const long n = atol(argv[1]);
  double *a = malloc(n * n * sizeof *a), *b = malloc(n * n * sizeof *b),
         *row = malloc(n * sizeof *row);
  for (long i = 0; i < n * n; i++) a[i] = noise(i), b[i] = noise(i + 1) - 0.5;
  for (int round = 0; round < 6; round++) multiply_into(n, a, b, row);
  double total = 0;
  for (long i = 0; i < n; i++) {
    double part = 0;
    for (long j = 0; j < n; j++) part += a[i * n + j];
    total += part;
  }
  printf("%lld\n", bits(total));
  free(a), free(b), free(row);
}

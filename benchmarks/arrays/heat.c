// Lets heat spread for 500 steps over an n by n plate of uneven conductivity, with one hot side.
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
  long m = n - 2;
  double *k = malloc(m * m * sizeof *k), *u = malloc(n * n * sizeof *u),
         *v = malloc(n * n * sizeof *v);
  for (long i = 0; i < m; i++)
    for (long j = 0; j < m; j++) k[i * m + j] = 0.05 + 0.15 * noise(i * n + j);
  for (long i = 0; i < n * n; i++) u[i] = v[i] = i < n ? 100.0 : 20.0;
  for (int t = 0; t < 500; t++) {
    for (long i = 1; i <= m; i++)
      for (long j = 1; j <= m; j++) {
        const double* c = u + i * n + j;
        v[i * n + j] = *c + k[(i - 1) * m + j - 1] * ((c[-n] + c[n]) + (c[-1] + c[1]) - 4.0 * *c);
      }
    double* old = u;
    u = v, v = old;
  }
  double total = 0, middle = 0;
  for (long i = 0; i < n; i++) {
    double row = 0;
    for (long j = 0; j < n; j++) row += u[i * n + j];
    total += row, middle += u[i * n + n / 2];
  }
  printf("%ld\n%ld\n", bits(total), bits(middle));
  free(k), free(u), free(v);
}

// Measures 24 channels of a signal of n samples: mix down, low-pass, keep each fourth, follow the
// envelope.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TAPS = 128, PERIOD = 64 };
typedef struct {
  double re, im;
} Complex;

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
  double *signal = malloc(n * sizeof *signal), taps[TAPS], gain = 0;
  Complex *mixed = calloc(n + TAPS - 1, sizeof *mixed), carrier[PERIOD];
  for (long i = 0; i < n; i++) signal[i] = sin(0.49 * i) + (noise(i) - 0.5);
  for (int k = 0; k < TAPS; k++) gain += taps[k] = (k + 1) * (TAPS - k);
  for (int k = 0; k < TAPS; k++) taps[k] /= gain;
  for (int channel = 1; channel < 25; channel++) {
    for (int k = 0; k < PERIOD; k++) {
      double angle = 0.09817477042468103 * (channel * k);
      carrier[k] = (Complex){cos(angle), sin(angle)};
    }
    for (long i = 0; i < n; i++)
      mixed[TAPS - 1 + i] =
          (Complex){signal[i] * carrier[i % PERIOD].re, signal[i] * carrier[i % PERIOD].im};
    double level = 0, total = 0;
    for (long i = 0; i < n / 4; i++) {
      double re = 0, im = 0;
      for (int k = 0; k < TAPS; k++)
        re += taps[k] * mixed[4 * i + k].re, im += taps[k] * mixed[4 * i + k].im;
      double x = sqrt(re * re + im * im);
      level = x > 0.99 * level ? x : 0.99 * level;
      total += level;
    }
    printf("%ld\n", bits(total));
  }
  free(signal), free(mixed);
}

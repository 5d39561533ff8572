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

typedef struct {
  double re, im;
} Complex;

/* In place: the same butterflies as the recursion, after reversing the bits of each index. */
static void fft(long n, const Complex* restrict roots, Complex* restrict a) {
  for (long i = 1, j = 0; i < n; i++) {
    long bit = n >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j ^= bit;
    if (i < j) {
      const Complex t = a[i];
      a[i] = a[j], a[j] = t;
    }
  }
  for (long half = 1, step = n / 2; half < n; half *= 2, step /= 2)
    for (long first = 0; first < n; first += 2 * half)
      for (long k = 0; k < half; k++) {
        const Complex w = roots[k * step], e = a[first + k], o = a[first + half + k];
        const Complex t = {w.re * o.re - w.im * o.im, w.re * o.im + w.im * o.re};
        a[first + k] = (Complex){e.re + t.re, e.im + t.im};
        a[first + half + k] = (Complex){e.re - t.re, e.im - t.im};
      }
}

int main(int argc, char** argv) {
  const long n = atol(argv[1]);
  Complex *roots = malloc(n / 2 * sizeof *roots), *a = malloc(n * sizeof *a);
  for (long k = 0; k < n / 2; k++) {
    const double angle = -6.283185307179586 * k / n;
    roots[k] = (Complex){cos(angle), sin(angle)};
  }
  const double s = 1.0 / sqrt(n);
  for (long i = 0; i < n; i++) a[i] = (Complex){noise(2 * i), noise(2 * i + 1)};
  for (int round = 0; round < 200; round++) {
    fft(n, roots, a);
    for (long i = 0; i < n; i++) a[i].re *= s, a[i].im *= s;
  }
  double total = 0;
  for (long i = 0; i < n; i++) total += a[i].re * a[i].im;
  printf("%lld\n", bits(total));
  free(roots), free(a);
}

// Counts edge pixels in 24 colour frames of n by n: grey, a separable blur, Sobel, a threshold.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float luma(int y, int x, int t) {
  uint8_t r = x * 3 + t, g = x ^ y, b = ((unsigned)x * y >> 5) + t * 7;
  return 0.25f * r + 0.625f * g + 0.125f * b;
}

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  long n = atol(argv[1]);
  long m = n - 2;
  float *grey = malloc(n * sizeof *grey), *a = malloc(n * m * sizeof *a);
  for (int t = 0; t < 24; t++) {
    for (int y = 0; y < n; y++) {
      for (int x = 0; x < n; x++) grey[x] = luma(y, x, t);
      for (long x = 0; x < m; x++) a[y * m + x] = (grey[x] + grey[x + 1] + grey[x + 2]) / 3.0f;
    }
    for (long y = 0; y < m; y++) {
      float *p = a + y * m, *q = p + m, *r = q + m;
      for (long x = 0; x < m; x++) p[x] = (p[x] + q[x] + r[x]) / 3.0f;
    }
    long count = 0;
    for (long y = 0; y < m - 2; y++) {
      const float *p = a + y * m, *q = p + m, *r = q + m;
      for (long x = 0; x < m - 2; x++) {
        float dx = (p[x + 2] + 2.0f * q[x + 2] + r[x + 2]) - (p[x] + 2.0f * q[x] + r[x]);
        float dy = (r[x] + 2.0f * r[x + 1] + r[x + 2]) - (p[x] + 2.0f * p[x + 1] + p[x + 2]);
        count += dx * dx + dy * dy > 900.0f;
      }
    }
    printf("%ld\n", count);
  }
  free(grey), free(a);
}

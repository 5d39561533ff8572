// Smooths and turns a closed polygon of n corners 600 times, following its area, perimeter and
// width.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  double x, y;
} Point;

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
  Point* p = malloc((n + 1) * sizeof *p);
  for (long i = 0; i < n; i++) {
    double angle = 6.283185307179586 * i / n;
    p[i] = (Point){(2.0 + noise(i)) * cos(angle), (1.0 + noise(i)) * sin(angle)};
  }
  double roundness = 0, widths = 0;
  for (int t = 0; t < 600; t++) {
    double perimeter = 0, cross = 0, high = p[0].x, low = p[0].x;
    p[n] = p[0];
    for (long i = 0; i < n; i++) {
      Point a = p[i], b = p[i + 1];
      double dx = b.x - a.x, dy = b.y - a.y, x = 0.5 * (a.x + b.x), y = 0.5 * (a.y + b.y);
      perimeter += sqrt(dx * dx + dy * dy);
      cross += a.x * b.y - b.x * a.y;
      if (a.x > high) high = a.x;
      if (a.x < low) low = a.x;
      p[i] = (Point){0.96 * x - 0.28 * y, 0.28 * x + 0.96 * y};
    }
    roundness += 0.5 * cross / (perimeter * perimeter);
    widths += high - low;
  }
  printf("%ld\n%ld\n", bits(roundness), bits(widths));
  free(p);
}

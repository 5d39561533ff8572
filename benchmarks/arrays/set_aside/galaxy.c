// Moves n stars for 20 steps under softened gravity between all pairs, and prints their energy and
// centre.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  double x, y, z, vx, vy, vz, mass;
} Star;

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
  Star* stars = malloc(n * sizeof *stars);
  for (long i = 0; i < n; i++) {
    double x = noise(4 * i) - 0.5, y = noise(4 * i + 1) - 0.5;
    stars[i] = (Star){x, y, 0.1 * noise(4 * i + 2), -y, x, 0, (0.5 + noise(4 * i + 3)) / n};
  }
  for (int t = 0; t < 20; t++) {
    for (Star* s = stars; s < stars + n; s++) {
      double ax = 0, ay = 0, az = 0;
      for (const Star* o = stars; o < stars + n; o++) {
        double dx = o->x - s->x, dy = o->y - s->y, dz = o->z - s->z;
        double r2 = dx * dx + dy * dy + dz * dz + 0.01, k = o->mass / (r2 * sqrt(r2));
        ax += k * dx, ay += k * dy, az += k * dz;
      }
      s->vx += 0.01 * ax, s->vy += 0.01 * ay, s->vz += 0.01 * az;
    }
    for (Star* s = stars; s < stars + n; s++)
      s->x += 0.01 * s->vx, s->y += 0.01 * s->vy, s->z += 0.01 * s->vz;
  }
  double energy = 0, x = 0, y = 0, z = 0;
  for (const Star* s = stars; s < stars + n; s++) {
    energy += 0.5 * s->mass * (s->vx * s->vx + s->vy * s->vy + s->vz * s->vz);
    x += s->mass * s->x, y += s->mass * s->y, z += s->mass * s->z;
  }
  printf("%ld\n%ld\n", bits(energy), bits(x * x + y * y + z * z));
  free(stars);
}

// Trains a network of a ReLU layer and a softmax layer on n samples, one at a time.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IN = 64, MID = 48, OUT = 10 };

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

static double dot(const double* a, const double* b, int n) {
  double total = 0;
  for (int i = 0; i < n; i++) total += a[i] * b[i];
  return total;
}
static void descend(double* row, double* bias, const double* x, int n, double delta) {
  for (int j = 0; j < n; j++) row[j] += -0.01 * delta * x[j];
  *bias += -0.01 * delta;
}

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  long n = atol(argv[1]);
  double w1[MID][IN], w2[OUT][MID], b1[MID] = {0}, b2[OUT] = {0}, loss = 0;
  for (int i = 0; i < MID; i++)
    for (int j = 0; j < IN; j++) w1[i][j] = 0.2 * (noise(i * IN + j) - 0.5);
  for (int i = 0; i < OUT; i++)
    for (int j = 0; j < MID; j++) w2[i][j] = 0.2 * (noise(5000 + i * MID + j) - 0.5);
  for (long s = 0; s < n; s++) {
    int label = s % OUT;
    double x[IN], hidden[MID], p[OUT], total = 0;
    for (int j = 0; j < IN; j++) x[j] = noise(10000 + s * IN + j) - (j % OUT == label ? 0.25 : 0.5);
    for (int i = 0; i < MID; i++) {
      double z = dot(w1[i], x, IN) + b1[i];
      hidden[i] = z > 0 ? z : 0;
    }
    for (int k = 0; k < OUT; k++) total += p[k] = exp(dot(w2[k], hidden, MID) + b2[k]);
    for (int k = 0; k < OUT; k++) p[k] /= total;
    loss -= log(p[label]);
    p[label] -= 1.0;
    for (int i = 0; i < MID; i++) {
      double g = 0;
      for (int k = 0; k < OUT; k++) g += w2[k][i] * p[k];
      descend(w1[i], &b1[i], x, IN, hidden[i] > 0 ? g : 0);
    }
    for (int k = 0; k < OUT; k++) descend(w2[k], &b2[k], hidden, MID, p[k]);
  }
  printf("%ld\n", bits(loss));
}

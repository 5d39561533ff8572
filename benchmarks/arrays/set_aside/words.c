// Splits 24 texts of n bytes into words, and counts the words by length and by hash.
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
static uint8_t letter(double u) {
  long k = (long)(u * 64.0);
  return k < 26 ? 97 + k : k < 52 ? 39 + k : 32;
}
static uint8_t lower(uint8_t c) { return c >= 'A' && c <= 'Z' ? c + 32 : c; }

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  long n = atol(argv[1]);
  long lengths[16] = {0}, buckets[4096] = {0}, squares = 0;
  for (int t = 0; t < 24; t++) {
    long length = 0, hash = 0;
    for (long i = 0; i <= n; i++) {
      uint8_t c = i < n ? lower(letter(noise(t * n + i))) : ' ';
      if (c >= 'a' && c <= 'z') {
        length++;
        hash = (hash * 31 + c) & 4095;
      } else if (length > 0) {
        lengths[length < 15 ? length : 15]++;
        buckets[hash]++;
        length = hash = 0;
      }
    }
  }
  for (int k = 1; k < 16; k++) printf("%ld\n", lengths[k]);
  for (int k = 0; k < 4096; k++) squares += buckets[k] * buckets[k];
  printf("%ld\n", squares);
}

// Loops that clang vectorises, and vector types.
#include <stdint.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))
enum { N = 203 };

uint8_t bytes[N], other[N];
int16_t shorts[N];
int ints[N];
int64_t longs[N];
float floats[N];
double doubles[N], grid[9][9];

KEEP void fill(int n, unsigned seed) {
  for (int i = 0; i < n; i++) bytes[i] = i * seed >> 3, other[i] = i * i;
  for (int i = 0; i < n; i++) shorts[i] = (bytes[i] - 128) * 201;
  for (int i = 0; i < n; i++) ints[i] = shorts[i] / 7 + (i & 1 ? i % 5 : -i);
  for (int i = 0; i < n; i++) longs[i] = (int64_t)ints[i] * ints[n - 1 - i] << (i & 7);
  for (int i = 0; i < n; i++) floats[i] = ints[i] * 0.25f;
  for (int i = 0; i < n; i++) doubles[i] = floats[i] < 0 ? -floats[i] : floats[i] + bytes[i];
}

KEEP void reduce(int n) {
  int sum = 0, most = -99999, distance = 0, matches = 0, any = 0, last = -1, rounded = 0;
  uint64_t mixed = 0;
  for (int i = 0; i < n; i++) sum += shorts[i] * bytes[i];
  for (int i = 0; i < n; i++) most = ints[i] > most ? ints[i] : most;
  for (int i = 0; i < n; i++) distance += __builtin_abs(bytes[i] - other[i]);
  for (int i = 0; i < n; i++) matches += bytes[i] > 200;
  for (int i = 0; i < n; i++) any |= ints[i] == most;
  for (int i = 0; i < n; i++) last = ints[i] < 0 ? i : last;
  for (int i = 0; i < n; i++) rounded += (int)doubles[i];
  for (int i = 0; i < n; i++) mixed ^= longs[i];
  printf("%d %d %d %d %d %d %d %llx\n", sum, most, distance, matches, any, last, rounded, (unsigned long long)mixed);
}

KEEP void transform(uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++) a[i] = a[i] + b[i] > 255 ? 255 : a[i] + b[i];
  for (int i = 0; i < n / 2; i++) shorts[i] = ints[2 * i] - ints[2 * i + 1];
  for (int i = 0; i < n; i++) ints[i] = __builtin_bswap32(ints[i]) >> 20 | __builtin_popcount(b[i]) << 12;
}

typedef float Floats __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(32)));

KEEP Floats reverse(Floats v) { return __builtin_shufflevector(v, v * v, 7, 2, 5, 0); }

int main(int argc, char **argv) {
  int n = N + 1 - argc;
  fill(n, 77 * argc);
  reduce(n);
  transform(bytes, other, n);
  reduce(n);
  for (int i = 0; i < 9; i++)
    for (int k = 0; k < 9; k++)
      for (int j = 0; j < 9; j++) grid[i][j] += doubles[9 * i + k] * floats[9 * k + j];
  Floats v = reverse((Floats){argc, 2, 3, 4});
  Ints w = {1, 2, 3, 4, 5, 6, 7, argc};
  w = (w << argc) + (w > 3);
  printf("%g %g %g %g %d %d\n", grid[8][8], grid[2][argc], v[0], v[argc], w[4 + argc], w[7]);
  return 0;
}

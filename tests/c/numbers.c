// Integers of every width, the builtins on them, and conversions.
#include <complex.h>
#include <stdint.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))

KEEP unsigned __int128 power(unsigned __int128 base, int exponent) {
  return exponent ? base * power(base, exponent - 1) : 1;
}

KEEP int8_t narrow(int8_t a, uint16_t b) { return a / 3 + b % 7; }
KEEP uint32_t rotate(uint32_t x, int by) { return x << (by & 31) | x >> (-by & 31); }
KEEP double complex turn(double complex z, float complex by) { return z * by / (1 + z); }

// Clang replaces this loop with a formula on integers of 33 and 65 bits.
KEEP long series(long n, int m) {
  long sum = 0;
  for (long i = 0; i < n; i++) sum += i * i;
  for (int i = 0; i < m; i++) sum += i;
  return sum;
}

int main(int argc, char **argv) {
  unsigned __int128 big = power(6 + argc, 44);
  printf("%llx %llu %g\n", (unsigned long long)(big >> 64), (unsigned long long)(big % 1000000007), (double)big);
  printf("%d %x %ld\n", narrow(-100 * argc, 65535), rotate(0x12345678, 11 + argc), series(100000 * argc, 77 * argc));

  uint64_t x = 0x00f0123400000000 * argc;
  long product;
  unsigned sum;
  printf("%d %d %d %d\n", __builtin_clzll(x), __builtin_ctzll(x), __builtin_popcountll(x), __builtin_parityll(x));
  int overflows = __builtin_mul_overflow((long)x, 4096, &product) + __builtin_add_overflow(-1u, (unsigned)argc, &sum);
  printf("%d %ld %u %x\n", overflows, product, sum, __builtin_bitreverse32(argc + 4));

  volatile double real = 1.8e19;
  volatile float small = -3.99f;
  printf("%llu %d %g %a\n", (unsigned long long)real, (int)small, (float)(x << 8), (float)real);
  double complex z = turn(argc + 2 * I, 0.5f - I);
  printf("%.5f %.5f\n", creal(z), cimag(z));
  return 0;
}

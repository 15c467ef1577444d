// The C library, with calls back from it, and what runs before and after main.
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local int calls = 100;
static atomic_long ticket;

static int compare(const void *a, const void *b) {
  calls++;
  return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

int original(int x) { return x + calls / 1000; }
int other_name(int) __attribute__((alias("original")));

__attribute__((constructor)) static void before(void) { puts("before"); }
__attribute__((destructor)) static void after(void) { puts("after"); }

int main(int argc, char **argv) {
  int count = 20 * argc, *numbers = calloc(count, sizeof *numbers);
  for (int i = 0; i < count; i++) numbers[i] = i * 7919 % 31 - 15;
  qsort(numbers, count, sizeof *numbers, compare);
  numbers = realloc(numbers, 2 * count * sizeof *numbers);
  memmove(numbers + 3, numbers, count * sizeof *numbers);
  for (int i = 0; i < count + 3; i++) printf("%d ", numbers[i]);
  fprintf(stdout, "%d\n", calls > 100);
  free(numbers);

  char text[] = "12 apples,0x1f pears,99999999999999999999 figs";
  for (char *part = strtok(text, ","), *end; part; part = strtok(NULL, ",")) {
    errno = 0;
    long number = strtol(part, &end, 0);
    for (char *c = end; *c; c++) *c = isalpha(*c) ? toupper(*c) : '_';
    printf("%ld%s %d\n", number, end, errno == ERANGE);
  }

  double x = argc + 1.25, whole;
  int exponent;
  printf("%.6f %.6f %.6f %.6f %.6f\n", sqrt(x), sin(x) * cos(x), pow(x, x), exp(x), fmod(10, x));
  printf("%g %g %g %ld %g %g\n", floor(-x), ceil(x), round(x), lround(x), fmin(x, 2), copysign(3, -x));
  printf("%g %g %d %d\n", frexp(x, &exponent), modf(x, &whole), isnan(x) + isinf(1 / (x - x)), fpclassify(x));
  printf("%d %g %g\n", exponent, whole, ldexp(x, argc));

  long expected = 5;
  atomic_fetch_add(&ticket, 5);
  int swapped = atomic_compare_exchange_strong(&ticket, &expected, 9);
  printf("%d %ld %d\n", swapped, atomic_fetch_or(&ticket, 6), other_name(atomic_load(&ticket)));
  return 3;
}

// Formatting, parsing, searching and the random numbers of the C library.
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int by_tens(const void *a, const void *b) { return *(const int *)a / 10 - *(const int *)b / 10; }

static void show(const char *format, ...) {
  char text[400];
  va_list list;
  va_start(list, format);
  int length = vsnprintf(text, sizeof text, format, list);
  va_end(list);
  printf("[%s]%d ", text, length);
}

int main(int argc, char **argv) {
  const char *integers[] = {"%d", "%+5i", "%-7u", "% 06d", "%.0d", "%08.3x", "%#X", "%#o", "%#.0o", "%hhd", "%hu", "%3c"};
  const char *floats[] = {"%f", "%+012.3f", "%.0f", "%#.0f", "%e", "%-12.0E", "%g", "%#g", "%.17g", "%.0G", "%a", "%.1A"};
  const int numbers[] = {0, 65, -200, 70000};
  const double reals[] = {0, -0.0, 2.5, 0.1, 123456.5, 1e-5, 1e100, 5e-324, 1.96875, INFINITY, NAN};
  for (int i = 0; i < 12; i++) {
    for (int j = 0; j < 4; j++) show(integers[i], i == 11 ? 65 + j : numbers[j]);
    for (int j = 0; j < 11; j++) show(floats[i], reals[j]);
    putchar('\n');
  }
  show("%*d|%-*.*s|%%|%lld|%zu|%p|%p", -4, 1, 6, 2, "abc", -(1LL << 40), sizeof reals, NULL, (void *)255);

  char text[12], *end;
  printf("%d %s\n", snprintf(text, 4 * argc, "%d", 123456 * argc), text);
  strncat(strcpy(text, "abca"), "defg", 2 * argc);
  printf("%s %s %s %zu %zu\n", strchr(text, 'c'), strrchr(text, 'a'), strstr(text, "ca"), strspn(text, "ba"), strlen(text));
  printf("%d %d %d\n", strcmp(text, "abd") < 0, strncmp(text, "abd", 2 * argc), memcmp(text, "ab!", 3 * argc) > 0);
  double real = strtod(" -1.5e2x", &end);
  printf("%g %s %ld %lu\n", real, end, strtol("-017", NULL, 0), strtoul("-1", NULL, 10));

  int drawn[9], key = 15;
  printf("%d\n", rand());
  srand(42);
  for (int i = 0; i < 9; i++) drawn[i] = rand() % 40;
  qsort(drawn, 9, sizeof key, by_tens);
  for (int i = 0; i < 9; i++) printf("%d ", drawn[i] / 10);
  ldiv_t parts = ldiv(-17 * argc, 5);
  printf("%d %ld %ld\n", bsearch(&key, drawn, 9, sizeof key, by_tens) != NULL, parts.quot, parts.rem);
  return 0;
}

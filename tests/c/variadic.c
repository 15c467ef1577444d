// Calls and definitions of variadic functions.
#include <stdarg.h>
#include <stdio.h>

typedef struct { int count; double weight; } Small;
typedef struct { long a, b, c; } Big;

double total(const char *kinds, ...) {
  va_list list, again;
  va_start(list, kinds);
  va_copy(again, list);
  double sum = 0;
  for (; *kinds; kinds++) {
    sum *= 2;
    if (*kinds == 'i') sum += va_arg(list, int);
    if (*kinds == 'd') sum += va_arg(list, double);
    if (*kinds == 'p') sum += *va_arg(list, const char *);
    if (*kinds == 's') { Small s = va_arg(list, Small); sum += s.count * s.weight; }
    if (*kinds == 'b') { Big b = va_arg(list, Big); sum += b.a - b.b + b.c; }
  }
  sum += va_arg(again, int);
  va_end(again);
  va_end(list);
  return sum;
}

void report(double scale, const char *format, ...) {
  char line[200];
  va_list list;
  va_start(list, format);
  int length = vsnprintf(line, sizeof line, format, list);
  va_end(list);
  printf("%g: %s\n", length * scale, line);
}

int main(int argc, char **argv) {
  report(0.5, "%g", total("idp", argc, 2.5, "A"));
  report(1.0, "%g", total("iiiiiiiidddddddddd", 1, 2, 3, 4, 5, 6, 7, 8, .1, .2, .3, .4, .5, .6, .7, .8, .9, 1.));
  report(1.5, "%g", total("isbsi", 9, (Small){3, 1.5}, (Big){10, 20, 40}, (Small){argc, 8}, -4));
  report(2.0, "%d %s %c %ld %u %d %d %.2f %f", -1, "two", '3', 4L << 32, 5u, 6, 7, 8.125f, 9.0);
  return 0;
}

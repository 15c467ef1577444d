// Switches, function pointers, computed jumps, recursion and arrays whose length varies.
#include <stdio.h>

#define KEEP __attribute__((noinline))

KEEP const char *name(int day) {
  switch (day) {
  case 0: return "none";
  case 1: return "one";
  case 2: return "two";
  case 3: return "three";
  case 5: return "five";
  default: return "many";
  }
}

KEEP int sparse(long key, int total) {
  switch (key) {
  case -5000000000: total += 3; // Falls through.
  case -1: total *= 7; break;
  case 40 ... 44: return total - key;
  case 1000: putchar('!'); break;
  case 1L << 40: return -total;
  }
  return total;
}

// Jumps into the middle of a loop.
KEEP void copy(char *to, const char *from, int count) {
  int rounds = (count + 3) / 4;
  switch (count % 4) {
  case 0: do { *to++ = *from++;
  case 3:      *to++ = *from++;
  case 2:      *to++ = *from++;
  case 1:      *to++ = *from++;
          } while (--rounds > 0);
  }
}

KEEP int interpret(const unsigned char *code, int value) {
  static void *const steps[] = {&&stop, &&twice, &&more};
  goto *steps[*code++];
twice: value *= 2; goto *steps[*code++];
more: value += 3; goto *steps[*code++];
stop: return value;
}

static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
int (*operations[])(int, int) = {add, subtract, gcd};
int (*volatile print)(const char *, ...) = printf;

KEEP long ackermann(long m, long n) { return !m ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1); }

KEEP long triangle(int rows) {
  long total = 0;
  for (int row = 1; row <= rows; row++) {
    volatile int cells[row];
    for (int i = 0; i < row; i++) cells[i] = i * row;
    total += cells[row / 2];
  }
  return total;
}

int main(int argc, char **argv) {
  const long keys[] = {-5000000000, -1, 0, 42, 1000, 1L << 40};
  for (int i = 0; i < 6; i++) printf("%s %d\n", name(i + argc), sparse(keys[i], 10));
  char text[16] = {0};
  copy(text, "jump into a loop", 8 + argc);
  printf("%s %d\n", text, interpret((const unsigned char *)"\1\2\1\1\2", argc));
  for (int i = 0; i < 3; i++) print("%d %.1f\n", operations[i](84, 35 * argc), i / 2.0);
  printf("%ld %ld\n", ackermann(2, 2 + argc), triangle(3000 * argc));
  return 0;
}

// Structs and unions in each of the ways that the calling convention passes them, and bit-fields.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))

typedef struct { char a, b, c; } Tiny;
typedef struct { float x, y, z; } Floats;
typedef struct { double weight; int count; } Mixed;
typedef struct { long items[5]; char name[7]; } Large;
typedef struct __attribute__((packed)) { char tag; long value; } Packed;
typedef union { float real; unsigned bits; unsigned char bytes[4]; } Pun;
typedef struct { unsigned ready : 1; int delta : 5; unsigned long wide : 41; _Bool last : 1; } Bits;
typedef struct Node { struct Node *next; const char *name; union { int number; double real; }; } Node;

KEEP Tiny rotate(Tiny t) { return (Tiny){t.b, t.c, t.a}; }
KEEP Floats scale(Floats v, float by) { return (Floats){v.x * by, v.y * by, v.z * by}; }
KEEP Mixed merge(Mixed a, Mixed b) { return (Mixed){a.weight + b.weight, a.count + b.count}; }
KEEP Packed bump(Packed p) { p.value += p.tag; return p; }
KEEP Pun negate(Pun p) { p.bits ^= 1u << 31; return p; }
KEEP Bits step(Bits b) { b.ready ^= 1; b.delta -= 9; b.wide *= 1000003; b.last = b.delta < 0; return b; }

KEEP Large shift(Large large, int by) {
  for (int i = 0; i < 5; i++) large.items[i] += by * i;
  large.name[0]++;
  return large;
}

// The last struct no longer fits in registers.
KEEP long crowded(long a, long b, long c, long d, long e, ldiv_t pair, long f) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * pair.quot + 7 * pair.rem + 8 * f;
}

Node third = {0, "third", {.real = 2.5}}, second = {&third, "second", {7}}, first = {&second, &"first"[1]};
struct { int head[3]; short rest[100]; long *inner; } sparse = {{1, 2}, {[40] = 9}, 0};

int main(int argc, char **argv) {
  Tiny t = rotate((Tiny){'a', 'b', 'b' + argc});
  Floats v = scale((Floats){1, 2, argc}, 1.5f);
  Mixed m = merge((Mixed){0.25, argc}, (Mixed){4, 40});
  Large before = {{1, 2, 3, 4, argc}, "large"}, after = shift(before, 10);
  Packed p = bump((Packed){argc, 1L << 40});
  Pun pun = negate((Pun){argc + 0.5f});
  Bits bits = step(step((Bits){1, argc, 123456789, 0}));
  printf("%c%c%c %g %g %g %g %d\n", t.a, t.b, t.c, v.x, v.y, v.z, m.weight, m.count);
  printf("%ld %s %ld %s %ld\n", before.items[4], before.name, after.items[4], after.name, p.value);
  printf("%g %x %d %d %lu %d\n", pun.real, pun.bytes[3], bits.ready, bits.delta, (unsigned long)bits.wide, bits.last);
  printf("%ld\n", crowded(1, 2, 3, 4, 5, ldiv(47, argc + 4), 6));
  for (Node *node = &first; node; node = node->next) printf("%s %d\n", node->name, node->number);
  printf("%g %d %d\n", third.real, sparse.head[argc], sparse.rest[39 + argc]);
  return m.count + (strlen(argv[0]) > 0) + (argv[argc] == NULL);
}

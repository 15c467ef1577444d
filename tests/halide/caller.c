// Calls the pipeline of tail_predicatestores.stmt as one that Halide has compiled.
#include <stdint.h>
#include <stdio.h>

typedef struct {
  int32_t min, extent, stride;
  uint32_t flags;
} halide_dimension_t;

typedef struct {
  uint64_t device;
  const void *device_interface;
  void *host;
  uint64_t flags;
  uint8_t code, bits;
  uint16_t lanes;
  int32_t dimensions;
  halide_dimension_t *dim;
  void *padding;
} halide_buffer_t;

int out(halide_buffer_t *input, halide_buffer_t *output);

// Its rows are stored from the bottom up, and it starts at (-5, 10).
static int16_t source[4][30];

static int at(int x, int y) { return source[13 - y][(x > 24 ? 24 : x) + 5]; }

static int inner(int x, int y) { return at(x + 1, y) * 3 - x; }

int main(int argc, char **argv) {
  int16_t result[2][32] = {{0}};
  for (int i = 0; i < 120; i++) source[i / 30][i % 30] = i * 37 % 101;
  halide_dimension_t from[] = {{-5, 30, 1, 0}, {10, 4, -30, 0}}, to[] = {{-2, 27, 1, 0}, {11, 2, 32, 0}};
  halide_buffer_t input = {.host = source[3], .bits = 16, .lanes = 1, .dimensions = 2, .dim = from};
  halide_buffer_t output = {.host = result, .bits = argc > 1 ? 8 : 16, .lanes = 1, .dimensions = 2, .dim = to};

  int status = out(&input, &output), wrong = 0;
  for (int y = 11; y < 13; y++) {
    for (int x = -2; x < 30; x++) {
      wrong += result[y - 11][x + 2] != (x < 25 ? inner(x, y) + inner(x + 1, y) + at(x, y) : 0);
    }
  }
  printf("status %d, %d wrong\n", status, wrong);

  input.host = NULL;
  out(&input, &output);
  printf("needs %d from %d by %d from %d\n", from[0].extent, from[0].min, from[1].extent, from[1].min);
}

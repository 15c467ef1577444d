#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"
#include "kernels.h"

int main(void) {
  float values[6] = {1, 2, 3, 4, 5, 6};
  terrace_memref_2d_f32 last_columns = {values, values, 1, {2, 2}, {3, 1}};
  _mlir_ciface_scale(&last_columns, 10);
  printf("%g %g %g %g\n", values[0], values[1], values[3], values[5]);

  terrace_memref_1d_i64 filled, returned = squares(3);
  _mlir_ciface_squares(&filled, 5);
  printf("%d %d %d\n", (int)filled.sizes[0], (int)filled.aligned[4], (int)returned.aligned[2]);
  free(filled.allocated);

  terrace_struct2_f32_f32 pair = {1.5, 2.5}, swapped = swap_halves(pair);
  printf("%g %d %d\n", swapped.f0, mlir_double(1), mlir_double(-1));
  printf("%d %d\n", divide(17, 5).f0, divide(17, 5).f1);
  return divide(1, 0).f0;
}

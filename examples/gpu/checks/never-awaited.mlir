// A program's end waits for its kernels.

func.func @main() {
  %c1 = arith.constant 1 : index
  %token = gpu.launch async blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                            threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "the kernel ran\n"
    gpu.terminator
  }
  return
}

//> the kernel ran

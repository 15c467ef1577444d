// A launch that the driver refuses.

func.func @main() {
  %c1 = arith.constant 1 : index
  %threads = arith.constant 2048 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)  // error: cannot launch 'main_kernel' with 1x1x1 blocks, 2048x1x1 threads
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}

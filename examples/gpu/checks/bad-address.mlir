// A kernel that writes where there is no memory.

func.func @main() {
  %c1 = arith.constant 1 : index
  %buffer = gpu.alloc() : memref<4xindex>
  %far = arith.constant 0x100000000000 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)  // error: the kernel 'main_kernel' failed
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %tx, %buffer[%far] : memref<4xindex>
    gpu.terminator
  }
  return
}

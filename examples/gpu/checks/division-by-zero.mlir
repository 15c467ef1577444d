// A fault in a kernel stops the program, as one on the host does.

func.func @main() {
  %c1 = arith.constant 1 : index
  %buffer = gpu.alloc() : memref<index>
  %c0 = arith.constant 0 : index
  gpu.memset %buffer, %c0 : memref<index>, index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)  // error: CUDA_ERROR_ASSERT
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %zero = memref.load %buffer[] : memref<index>
    %quotient = arith.divui %c1, %zero : index
    memref.store %quotient, %buffer[] : memref<index>
    gpu.terminator
  }
  return
}

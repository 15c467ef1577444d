// TEST: run
func.func @main() {
  %count = arith.constant 0x4000000000000000 : index
  %first = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  // Its bytes are 0 in 64 bits.
  %huge = memref.alloc(%count) : memref<?xf32> // error: the program ran out of memory for this buffer
  memref.store %one, %huge[%first] : memref<?xf32>
  %back = func.call @first(%huge) : (memref<?xf32>) -> f32
  vector.print %back : f32
  return
}
func.func @first(%values: memref<?xf32>) -> f32 attributes {no_inline} {
  %first = arith.constant 0 : index
  %value = memref.load %values[%first] : memref<?xf32>
  return %value : f32
}

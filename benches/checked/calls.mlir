// Each access is in a recursive call, so no check can leave a loop.
func.func @sum(%a: memref<?xi64>, %low: index, %high: index) -> i64 {
  %c1 = arith.constant 1 : index
  %length = arith.subi %high, %low : index
  %is_leaf = arith.cmpi eq, %length, %c1 : index
  %sum = scf.if %is_leaf -> i64 {
    %element = memref.load %a[%low] : memref<?xi64>
    scf.yield %element : i64
  } else {
    %half = arith.shrui %length, %c1 : index
    %middle = arith.addi %low, %half : index
    %left = func.call @sum(%a, %low, %middle) : (memref<?xi64>, index, index) -> i64
    %right = func.call @sum(%a, %middle, %high) : (memref<?xi64>, index, index) -> i64
    %both = arith.addi %left, %right : i64
    scf.yield %both : i64
  }
  return %sum : i64
}
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %n = arith.constant 4096 : index
  %one = arith.constant 1 : i64
  %a = memref.alloc(%n) : memref<?xi64>
  linalg.fill ins(%one : i64) outs(%a : memref<?xi64>)
  %total = affine.for %round = 0 to 20000 iter_args(%so_far = %one) -> i64 {
    %sum = func.call @sum(%a, %c0, %n) : (memref<?xi64>, index, index) -> i64
    %next = arith.addi %so_far, %sum : i64
    affine.yield %next : i64
  }
  memref.dealloc %a : memref<?xi64>
  return %total : i64
}

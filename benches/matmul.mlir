// Multiplies two 1024x1024 f32 matrices 50 times. Prints the sum of the product's elements, and the best time in seconds.
!matrix = memref<1024x1024xf32>
func.func private @rtclock() -> f64

func.func @main() {
  %a = memref.alloc() {alignment = 64} : !matrix
  %b = memref.alloc() {alignment = 64} : !matrix
  %c = memref.alloc() {alignment = 64} : !matrix
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 1024 {
      %p = affine.apply affine_map<(i, j) -> ((i * 3 + j * 5) mod 7 - 2)>(%i, %j)
      %q = affine.apply affine_map<(i, j) -> ((i * 7 + j * 2) mod 11 - 4)>(%i, %j)
      %p_whole = arith.index_cast %p : index to i32
      %q_whole = arith.index_cast %q : index to i32
      %p_real = arith.sitofp %p_whole : i32 to f32
      %q_real = arith.sitofp %q_whole : i32 to f32
      affine.store %p_real, %a[%i, %j] : !matrix
      affine.store %q_real, %b[%i, %j] : !matrix
    }
  }
  %zero = arith.constant 0.0 : f32
  %never = arith.constant 1.0e9 : f64
  %best = affine.for %round = 0 to 50 iter_args(%least = %never) -> f64 {
    %start = func.call @rtclock() : () -> f64
    linalg.fill ins(%zero : f32) outs(%c : !matrix)
    linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix)
    %end = func.call @rtclock() : () -> f64
    %seconds = arith.subf %end, %start : f64
    %less = arith.minimumf %least, %seconds : f64
    affine.yield %less : f64
  }
  %none = arith.constant 0 : i64
  %sum = affine.for %i = 0 to 1048576 iter_args(%before = %none) -> i64 {
    %element = affine.load %c[%i floordiv 1024, %i mod 1024] : !matrix
    %whole = arith.fptosi %element : f32 to i64
    %next = arith.addi %before, %whole : i64
    affine.yield %next : i64
  }
  vector.print %sum : i64
  vector.print %best : f64
  return
}

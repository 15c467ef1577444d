// TEST: run
// A table that is filled by diagonals of tiles, whose sides are primes.
func.func @diagonals(%D: memref<?x?xi32>, %a: memref<?xi32>, %b: memref<?xi32>, %h: index, %w: index) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %c3_i32 = arith.constant 3 : i32
  %c1023_i32 = arith.constant 1023 : i32
  scf.for %i = %c1 to %h step %c1 {
    scf.for %j = %c1 to %w step %c1 {
      %1 = arith.subi %i, %c1 : index
      %2 = memref.load %D[%1, %j] : memref<?x?xi32>
      %3 = arith.muli %2, %c3_i32 : i32
      %4 = arith.subi %j, %c1 : index
      %5 = memref.load %D[%i, %4] : memref<?x?xi32>
      %6 = arith.addi %3, %5 : i32
      %7 = arith.subi %i, %c1 : index
      %8 = arith.subi %j, %c1 : index
      %9 = memref.load %D[%7, %8] : memref<?x?xi32>
      %10 = arith.addi %6, %9 : i32
      %11 = memref.load %a[%i] : memref<?xi32>
      %12 = memref.load %b[%j] : memref<?xi32>
      %13 = arith.muli %11, %12 : i32
      %14 = arith.addi %10, %13 : i32
      %15 = arith.andi %14, %c1023_i32 : i32
      memref.store %15, %D[%i, %j] : memref<?x?xi32>
    }
  }
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c13 = arith.constant 13 : index
  %c23 = arith.constant 23 : index
  %c9 = arith.constant 9 : index
  %c11 = arith.constant 11 : index
  %c0_i64 = arith.constant 0 : i64
  %h = arith.constant 263 : index
  %w = arith.constant 1031 : index
  %D = memref.alloc(%h, %w) : memref<?x?xi32>
  scf.for %i0 = %c0 to %h step %c1 {
    scf.for %i1 = %c0 to %w step %c1 {
      %1 = arith.muli %i0, %c7 : index
      %2 = arith.muli %i1, %c13 : index
      %3 = arith.addi %1, %2 : index
      %4 = arith.remsi %3, %c23 : index
      %5 = arith.addi %4, %c1 : index
      %6 = arith.index_cast %5 : index to i32
      memref.store %6, %D[%i0, %i1] : memref<?x?xi32>
    }
  }
  %a = memref.alloc(%h) : memref<?xi32>
  scf.for %i0 = %c0 to %h step %c1 {
    %7 = arith.muli %i0, %c9 : index
    %8 = arith.remsi %7, %c23 : index
    %9 = arith.addi %8, %c1 : index
    %10 = arith.index_cast %9 : index to i32
    memref.store %10, %a[%i0] : memref<?xi32>
  }
  %b = memref.alloc(%w) : memref<?xi32>
  scf.for %i0 = %c0 to %w step %c1 {
    %11 = arith.muli %i0, %c11 : index
    %12 = arith.remsi %11, %c23 : index
    %13 = arith.addi %12, %c1 : index
    %14 = arith.index_cast %13 : index to i32
    memref.store %14, %b[%i0] : memref<?xi32>
  }
  func.call @diagonals(%D, %a, %b, %h, %w) : (memref<?x?xi32>, memref<?xi32>, memref<?xi32>, index, index) -> ()
  %15 = scf.for %i0 = %c0 to %h step %c1 iter_args(%s_i0 = %c0_i64) -> i64 {
    %16 = scf.for %i1 = %c0 to %w step %c1 iter_args(%s_i1 = %s_i0) -> i64 {
      %17 = memref.load %D[%i0, %i1] : memref<?x?xi32>
      %18 = arith.extsi %17 : i32 to i64
      %19 = arith.remsi %i1, %c7 : index
      %20 = arith.addi %19, %c1 : index
      %21 = arith.index_cast %20 : index to i64
      %22 = arith.muli %18, %21 : i64
      %23 = arith.addi %s_i1, %22 : i64
      scf.yield %23 : i64
    }
    scf.yield %16 : i64
  }
  vector.print %15 : i64
  memref.dealloc %D : memref<?x?xi32>
  memref.dealloc %a : memref<?xi32>
  memref.dealloc %b : memref<?xi32>
  return
}
//> 552299377

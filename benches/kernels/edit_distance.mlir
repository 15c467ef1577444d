// Fills the 2000x2000 table of an edit distance 50 times. Each cell needs the one before it.
func.func @edit_distance(%D: memref<?x?xi32>, %a: memref<?xi8>, %b: memref<?xi8>, %n: index) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %c1_i32 = arith.constant 1 : i32
  %c1_i8 = arith.constant 1 : i8
  scf.for %i = %c1 to %n step %c1 {
    scf.for %j = %c1 to %n step %c1 {
      %1 = arith.subi %i, %c1 : index
      %2 = memref.load %D[%1, %j] : memref<?x?xi32>
      %3 = arith.addi %2, %c1_i32 : i32
      %4 = arith.subi %j, %c1 : index
      %5 = memref.load %D[%i, %4] : memref<?x?xi32>
      %6 = arith.addi %5, %c1_i32 : i32
      %7 = arith.minsi %3, %6 : i32
      %8 = arith.subi %i, %c1 : index
      %9 = arith.subi %j, %c1 : index
      %10 = memref.load %D[%8, %9] : memref<?x?xi32>
      %11 = memref.load %a[%i] : memref<?xi8>
      %12 = memref.load %b[%j] : memref<?xi8>
      %13 = arith.subi %11, %12 : i8
      %14 = arith.andi %13, %c1_i8 : i8
      %15 = arith.extui %14 : i8 to i32
      %16 = arith.addi %10, %15 : i32
      %17 = arith.minsi %7, %16 : i32
      memref.store %17, %D[%i, %j] : memref<?x?xi32>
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
  %c251 = arith.constant 251 : index
  %c11 = arith.constant 11 : index
  %c50 = arith.constant 50 : index
  %c0_i64 = arith.constant 0 : i64
  %n = arith.constant 2000 : index
  %D = memref.alloc(%n, %n) : memref<?x?xi32>
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      %1 = arith.muli %i0, %c7 : index
      %2 = arith.muli %i1, %c13 : index
      %3 = arith.addi %1, %2 : index
      %4 = arith.remsi %3, %c23 : index
      %5 = arith.addi %4, %c1 : index
      %6 = arith.index_cast %5 : index to i32
      memref.store %6, %D[%i0, %i1] : memref<?x?xi32>
    }
  }
  %a = memref.alloc(%n) : memref<?xi8>
  scf.for %i0 = %c0 to %n step %c1 {
    %7 = arith.muli %i0, %c9 : index
    %8 = arith.remsi %7, %c251 : index
    %9 = arith.addi %8, %c1 : index
    %10 = arith.index_cast %9 : index to i8
    memref.store %10, %a[%i0] : memref<?xi8>
  }
  %b = memref.alloc(%n) : memref<?xi8>
  scf.for %i0 = %c0 to %n step %c1 {
    %11 = arith.muli %i0, %c11 : index
    %12 = arith.remsi %11, %c251 : index
    %13 = arith.addi %12, %c1 : index
    %14 = arith.index_cast %13 : index to i8
    memref.store %14, %b[%i0] : memref<?xi8>
  }
  scf.for %round = %c0 to %c50 step %c1 {
    func.call @edit_distance(%D, %a, %b, %n) : (memref<?x?xi32>, memref<?xi8>, memref<?xi8>, index) -> ()
  }
  %15 = scf.for %i0 = %c0 to %n step %c1 iter_args(%s_i0 = %c0_i64) -> i64 {
    %16 = scf.for %i1 = %c0 to %n step %c1 iter_args(%s_i1 = %s_i0) -> i64 {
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
  memref.dealloc %a : memref<?xi8>
  memref.dealloc %b : memref<?xi8>
  return
}

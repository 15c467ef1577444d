// Floyd and Warshall's shortest paths between 800 nodes, in place.
func.func @floyd(%P: memref<?x?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %n step %c1 {
    scf.for %i = %c0 to %n step %c1 {
      scf.for %j = %c0 to %n step %c1 {
        %1 = memref.load %P[%i, %j] : memref<?x?xi32>
        %2 = memref.load %P[%i, %k] : memref<?x?xi32>
        %3 = memref.load %P[%k, %j] : memref<?x?xi32>
        %4 = arith.addi %2, %3 : i32
        %5 = arith.cmpi slt, %1, %4 : i32
        %6 = memref.load %P[%i, %j] : memref<?x?xi32>
        %7 = memref.load %P[%i, %k] : memref<?x?xi32>
        %8 = memref.load %P[%k, %j] : memref<?x?xi32>
        %9 = arith.addi %7, %8 : i32
        %10 = arith.select %5, %6, %9 : i32
        memref.store %10, %P[%i, %j] : memref<?x?xi32>
      }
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
  %c0_i64 = arith.constant 0 : i64
  %n = arith.constant 800 : index
  %P = memref.alloc(%n, %n) : memref<?x?xi32>
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      %1 = arith.muli %i0, %c7 : index
      %2 = arith.muli %i1, %c13 : index
      %3 = arith.addi %1, %2 : index
      %4 = arith.remsi %3, %c23 : index
      %5 = arith.addi %4, %c1 : index
      %6 = arith.index_cast %5 : index to i32
      memref.store %6, %P[%i0, %i1] : memref<?x?xi32>
    }
  }
  func.call @floyd(%P, %n) : (memref<?x?xi32>, index) -> ()
  %7 = scf.for %i0 = %c0 to %n step %c1 iter_args(%s_i0 = %c0_i64) -> i64 {
    %8 = scf.for %i1 = %c0 to %n step %c1 iter_args(%s_i1 = %s_i0) -> i64 {
      %9 = memref.load %P[%i0, %i1] : memref<?x?xi32>
      %10 = arith.extsi %9 : i32 to i64
      %11 = arith.remsi %i1, %c7 : index
      %12 = arith.addi %11, %c1 : index
      %13 = arith.index_cast %12 : index to i64
      %14 = arith.muli %10, %13 : i64
      %15 = arith.addi %s_i1, %14 : i64
      scf.yield %15 : i64
    }
    scf.yield %8 : i64
  }
  vector.print %7 : i64
  memref.dealloc %P : memref<?x?xi32>
  return
}

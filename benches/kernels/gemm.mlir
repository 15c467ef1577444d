// PolyBench's gemm, on 700x700 f64 matrices of dynamic size.
func.func @gemm(%C: memref<?x?xf64>, %A: memref<?x?xf64>, %B: memref<?x?xf64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_25_f64 = arith.constant 1.250000 : f64
  %c1_5_f64 = arith.constant 1.500000 : f64
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %1 = memref.load %C[%i, %j] : memref<?x?xf64>
      %2 = arith.mulf %1, %c1_25_f64 : f64
      memref.store %2, %C[%i, %j] : memref<?x?xf64>
    }
    scf.for %k = %c0 to %n step %c1 {
      scf.for %j = %c0 to %n step %c1 {
        %3 = memref.load %C[%i, %j] : memref<?x?xf64>
        %4 = memref.load %A[%i, %k] : memref<?x?xf64>
        %5 = arith.mulf %c1_5_f64, %4 : f64
        %6 = memref.load %B[%k, %j] : memref<?x?xf64>
        %7 = arith.mulf %5, %6 : f64
        %8 = arith.addf %3, %7 : f64
        memref.store %8, %C[%i, %j] : memref<?x?xf64>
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
  %c32_f64 = arith.constant 32.000000 : f64
  %c9 = arith.constant 9 : index
  %c15 = arith.constant 15 : index
  %c11 = arith.constant 11 : index
  %c17 = arith.constant 17 : index
  %c3 = arith.constant 3 : index
  %c0_f64 = arith.constant 0.000000 : f64
  %n = arith.constant 700 : index
  %C = memref.alloc(%n, %n) : memref<?x?xf64>
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      %1 = arith.muli %i0, %c7 : index
      %2 = arith.muli %i1, %c13 : index
      %3 = arith.addi %1, %2 : index
      %4 = arith.remsi %3, %c23 : index
      %5 = arith.addi %4, %c1 : index
      %6 = arith.index_cast %5 : index to i32
      %7 = arith.sitofp %6 : i32 to f64
      %8 = arith.divf %7, %c32_f64 : f64
      memref.store %8, %C[%i0, %i1] : memref<?x?xf64>
    }
  }
  %A = memref.alloc(%n, %n) : memref<?x?xf64>
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      %9 = arith.muli %i0, %c9 : index
      %10 = arith.muli %i1, %c15 : index
      %11 = arith.addi %9, %10 : index
      %12 = arith.remsi %11, %c23 : index
      %13 = arith.addi %12, %c1 : index
      %14 = arith.index_cast %13 : index to i32
      %15 = arith.sitofp %14 : i32 to f64
      %16 = arith.divf %15, %c32_f64 : f64
      memref.store %16, %A[%i0, %i1] : memref<?x?xf64>
    }
  }
  %B = memref.alloc(%n, %n) : memref<?x?xf64>
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      %17 = arith.muli %i0, %c11 : index
      %18 = arith.muli %i1, %c17 : index
      %19 = arith.addi %17, %18 : index
      %20 = arith.remsi %19, %c23 : index
      %21 = arith.addi %20, %c1 : index
      %22 = arith.index_cast %21 : index to i32
      %23 = arith.sitofp %22 : i32 to f64
      %24 = arith.divf %23, %c32_f64 : f64
      memref.store %24, %B[%i0, %i1] : memref<?x?xf64>
    }
  }
  scf.for %round = %c0 to %c3 step %c1 {
    func.call @gemm(%C, %A, %B, %n) : (memref<?x?xf64>, memref<?x?xf64>, memref<?x?xf64>, index) -> ()
  }
  %25 = scf.for %i0 = %c0 to %n step %c1 iter_args(%s_i0 = %c0_f64) -> f64 {
    %26 = scf.for %i1 = %c0 to %n step %c1 iter_args(%s_i1 = %s_i0) -> f64 {
      %27 = memref.load %C[%i0, %i1] : memref<?x?xf64>
      %28 = arith.remsi %i1, %c7 : index
      %29 = arith.addi %28, %c1 : index
      %30 = arith.index_cast %29 : index to i32
      %31 = arith.sitofp %30 : i32 to f64
      %32 = arith.mulf %27, %31 : f64
      %33 = arith.addf %s_i1, %32 : f64
      scf.yield %33 : f64
    }
    scf.yield %26 : f64
  }
  vector.print %25 : f64
  memref.dealloc %C : memref<?x?xf64>
  memref.dealloc %A : memref<?x?xf64>
  memref.dealloc %B : memref<?x?xf64>
  return
}

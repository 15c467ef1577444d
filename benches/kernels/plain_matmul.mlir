// Multiplies 601x601 f32 matrices of dynamic size with three plain loops, keeping the order of each sum.
func.func @plain_matmul(%C: memref<?x?xf32>, %A: memref<?x?xf32>, %B: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_f32 = arith.constant 0.000000 : f32
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %1 = scf.for %k = %c0 to %n step %c1 iter_args(%s_k = %c0_f32) -> f32 {
        %2 = memref.load %A[%i, %k] : memref<?x?xf32>
        %3 = memref.load %B[%k, %j] : memref<?x?xf32>
        %4 = arith.mulf %2, %3 : f32
        %5 = arith.addf %s_k, %4 : f32
        scf.yield %5 : f32
      }
      memref.store %1, %C[%i, %j] : memref<?x?xf32>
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
  %c32_f32 = arith.constant 32.000000 : f32
  %c9 = arith.constant 9 : index
  %c15 = arith.constant 15 : index
  %c11 = arith.constant 11 : index
  %c17 = arith.constant 17 : index
  %c2 = arith.constant 2 : index
  %c0_f64 = arith.constant 0.000000 : f64
  %n = arith.constant 601 : index
  %C = memref.alloc(%n, %n) : memref<?x?xf32>
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      %1 = arith.muli %i0, %c7 : index
      %2 = arith.muli %i1, %c13 : index
      %3 = arith.addi %1, %2 : index
      %4 = arith.remsi %3, %c23 : index
      %5 = arith.addi %4, %c1 : index
      %6 = arith.index_cast %5 : index to i32
      %7 = arith.sitofp %6 : i32 to f32
      %8 = arith.divf %7, %c32_f32 : f32
      memref.store %8, %C[%i0, %i1] : memref<?x?xf32>
    }
  }
  %A = memref.alloc(%n, %n) : memref<?x?xf32>
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      %9 = arith.muli %i0, %c9 : index
      %10 = arith.muli %i1, %c15 : index
      %11 = arith.addi %9, %10 : index
      %12 = arith.remsi %11, %c23 : index
      %13 = arith.addi %12, %c1 : index
      %14 = arith.index_cast %13 : index to i32
      %15 = arith.sitofp %14 : i32 to f32
      %16 = arith.divf %15, %c32_f32 : f32
      memref.store %16, %A[%i0, %i1] : memref<?x?xf32>
    }
  }
  %B = memref.alloc(%n, %n) : memref<?x?xf32>
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      %17 = arith.muli %i0, %c11 : index
      %18 = arith.muli %i1, %c17 : index
      %19 = arith.addi %17, %18 : index
      %20 = arith.remsi %19, %c23 : index
      %21 = arith.addi %20, %c1 : index
      %22 = arith.index_cast %21 : index to i32
      %23 = arith.sitofp %22 : i32 to f32
      %24 = arith.divf %23, %c32_f32 : f32
      memref.store %24, %B[%i0, %i1] : memref<?x?xf32>
    }
  }
  scf.for %round = %c0 to %c2 step %c1 {
    func.call @plain_matmul(%C, %A, %B, %n) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>, index) -> ()
  }
  %25 = scf.for %i0 = %c0 to %n step %c1 iter_args(%s_i0 = %c0_f64) -> f64 {
    %26 = scf.for %i1 = %c0 to %n step %c1 iter_args(%s_i1 = %s_i0) -> f64 {
      %27 = memref.load %C[%i0, %i1] : memref<?x?xf32>
      %28 = arith.extf %27 : f32 to f64
      %29 = arith.remsi %i1, %c7 : index
      %30 = arith.addi %29, %c1 : index
      %31 = arith.index_cast %30 : index to i32
      %32 = arith.sitofp %31 : i32 to f64
      %33 = arith.mulf %28, %32 : f64
      %34 = arith.addf %s_i1, %33 : f64
      scf.yield %34 : f64
    }
    scf.yield %26 : f64
  }
  vector.print %25 : f64
  memref.dealloc %C : memref<?x?xf32>
  memref.dealloc %A : memref<?x?xf32>
  memref.dealloc %B : memref<?x?xf32>
  return
}

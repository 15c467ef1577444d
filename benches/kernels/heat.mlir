// PolyBench's heat-3d: 300 seven-point sweeps over a 100x100x100 f64 grid of dynamic size.
func.func @heat(%A: memref<?x?x?xf64>, %B: memref<?x?x?xf64>, %n: index) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %c2_f64 = arith.constant 2.000000 : f64
  %c0_125_f64 = arith.constant 0.125000 : f64
  %1 = arith.subi %n, %c1 : index
  scf.for %i = %c1 to %1 step %c1 {
    %2 = arith.subi %n, %c1 : index
    scf.for %j = %c1 to %2 step %c1 {
      %3 = arith.subi %n, %c1 : index
      scf.for %k = %c1 to %3 step %c1 {
        %4 = arith.addi %i, %c1 : index
        %5 = memref.load %A[%4, %j, %k] : memref<?x?x?xf64>
        %6 = memref.load %A[%i, %j, %k] : memref<?x?x?xf64>
        %7 = arith.mulf %c2_f64, %6 : f64
        %8 = arith.subf %5, %7 : f64
        %9 = arith.subi %i, %c1 : index
        %10 = memref.load %A[%9, %j, %k] : memref<?x?x?xf64>
        %11 = arith.addf %8, %10 : f64
        %12 = arith.mulf %c0_125_f64, %11 : f64
        %13 = arith.addi %j, %c1 : index
        %14 = memref.load %A[%i, %13, %k] : memref<?x?x?xf64>
        %15 = memref.load %A[%i, %j, %k] : memref<?x?x?xf64>
        %16 = arith.mulf %c2_f64, %15 : f64
        %17 = arith.subf %14, %16 : f64
        %18 = arith.subi %j, %c1 : index
        %19 = memref.load %A[%i, %18, %k] : memref<?x?x?xf64>
        %20 = arith.addf %17, %19 : f64
        %21 = arith.mulf %c0_125_f64, %20 : f64
        %22 = arith.addf %12, %21 : f64
        %23 = arith.addi %k, %c1 : index
        %24 = memref.load %A[%i, %j, %23] : memref<?x?x?xf64>
        %25 = memref.load %A[%i, %j, %k] : memref<?x?x?xf64>
        %26 = arith.mulf %c2_f64, %25 : f64
        %27 = arith.subf %24, %26 : f64
        %28 = arith.subi %k, %c1 : index
        %29 = memref.load %A[%i, %j, %28] : memref<?x?x?xf64>
        %30 = arith.addf %27, %29 : f64
        %31 = arith.mulf %c0_125_f64, %30 : f64
        %32 = arith.addf %22, %31 : f64
        %33 = memref.load %A[%i, %j, %k] : memref<?x?x?xf64>
        %34 = arith.addf %32, %33 : f64
        memref.store %34, %B[%i, %j, %k] : memref<?x?x?xf64>
      }
    }
  }
  %35 = arith.subi %n, %c1 : index
  scf.for %i = %c1 to %35 step %c1 {
    %36 = arith.subi %n, %c1 : index
    scf.for %j = %c1 to %36 step %c1 {
      %37 = arith.subi %n, %c1 : index
      scf.for %k = %c1 to %37 step %c1 {
        %38 = arith.addi %i, %c1 : index
        %39 = memref.load %B[%38, %j, %k] : memref<?x?x?xf64>
        %40 = memref.load %B[%i, %j, %k] : memref<?x?x?xf64>
        %41 = arith.mulf %c2_f64, %40 : f64
        %42 = arith.subf %39, %41 : f64
        %43 = arith.subi %i, %c1 : index
        %44 = memref.load %B[%43, %j, %k] : memref<?x?x?xf64>
        %45 = arith.addf %42, %44 : f64
        %46 = arith.mulf %c0_125_f64, %45 : f64
        %47 = arith.addi %j, %c1 : index
        %48 = memref.load %B[%i, %47, %k] : memref<?x?x?xf64>
        %49 = memref.load %B[%i, %j, %k] : memref<?x?x?xf64>
        %50 = arith.mulf %c2_f64, %49 : f64
        %51 = arith.subf %48, %50 : f64
        %52 = arith.subi %j, %c1 : index
        %53 = memref.load %B[%i, %52, %k] : memref<?x?x?xf64>
        %54 = arith.addf %51, %53 : f64
        %55 = arith.mulf %c0_125_f64, %54 : f64
        %56 = arith.addf %46, %55 : f64
        %57 = arith.addi %k, %c1 : index
        %58 = memref.load %B[%i, %j, %57] : memref<?x?x?xf64>
        %59 = memref.load %B[%i, %j, %k] : memref<?x?x?xf64>
        %60 = arith.mulf %c2_f64, %59 : f64
        %61 = arith.subf %58, %60 : f64
        %62 = arith.subi %k, %c1 : index
        %63 = memref.load %B[%i, %j, %62] : memref<?x?x?xf64>
        %64 = arith.addf %61, %63 : f64
        %65 = arith.mulf %c0_125_f64, %64 : f64
        %66 = arith.addf %56, %65 : f64
        %67 = memref.load %B[%i, %j, %k] : memref<?x?x?xf64>
        %68 = arith.addf %66, %67 : f64
        memref.store %68, %A[%i, %j, %k] : memref<?x?x?xf64>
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
  %c5 = arith.constant 5 : index
  %c23 = arith.constant 23 : index
  %c32_f64 = arith.constant 32.000000 : f64
  %c9 = arith.constant 9 : index
  %c15 = arith.constant 15 : index
  %c150 = arith.constant 150 : index
  %c0_f64 = arith.constant 0.000000 : f64
  %n = arith.constant 100 : index
  %A = memref.alloc(%n, %n, %n) : memref<?x?x?xf64>
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      scf.for %i2 = %c0 to %n step %c1 {
        %1 = arith.muli %i0, %c7 : index
        %2 = arith.muli %i1, %c13 : index
        %3 = arith.addi %1, %2 : index
        %4 = arith.muli %i2, %c5 : index
        %5 = arith.addi %3, %4 : index
        %6 = arith.remsi %5, %c23 : index
        %7 = arith.addi %6, %c1 : index
        %8 = arith.index_cast %7 : index to i32
        %9 = arith.sitofp %8 : i32 to f64
        %10 = arith.divf %9, %c32_f64 : f64
        memref.store %10, %A[%i0, %i1, %i2] : memref<?x?x?xf64>
      }
    }
  }
  %B = memref.alloc(%n, %n, %n) : memref<?x?x?xf64>
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      scf.for %i2 = %c0 to %n step %c1 {
        %11 = arith.muli %i0, %c9 : index
        %12 = arith.muli %i1, %c15 : index
        %13 = arith.addi %11, %12 : index
        %14 = arith.muli %i2, %c7 : index
        %15 = arith.addi %13, %14 : index
        %16 = arith.remsi %15, %c23 : index
        %17 = arith.addi %16, %c1 : index
        %18 = arith.index_cast %17 : index to i32
        %19 = arith.sitofp %18 : i32 to f64
        %20 = arith.divf %19, %c32_f64 : f64
        memref.store %20, %B[%i0, %i1, %i2] : memref<?x?x?xf64>
      }
    }
  }
  scf.for %round = %c0 to %c150 step %c1 {
    func.call @heat(%A, %B, %n) : (memref<?x?x?xf64>, memref<?x?x?xf64>, index) -> ()
  }
  %21 = scf.for %i0 = %c0 to %n step %c1 iter_args(%s_i0 = %c0_f64) -> f64 {
    %22 = scf.for %i1 = %c0 to %n step %c1 iter_args(%s_i1 = %s_i0) -> f64 {
      %23 = scf.for %i2 = %c0 to %n step %c1 iter_args(%s_i2 = %s_i1) -> f64 {
        %24 = memref.load %A[%i0, %i1, %i2] : memref<?x?x?xf64>
        %25 = arith.remsi %i2, %c7 : index
        %26 = arith.addi %25, %c1 : index
        %27 = arith.index_cast %26 : index to i32
        %28 = arith.sitofp %27 : i32 to f64
        %29 = arith.mulf %24, %28 : f64
        %30 = arith.addf %s_i2, %29 : f64
        scf.yield %30 : f64
      }
      scf.yield %23 : f64
    }
    scf.yield %22 : f64
  }
  vector.print %21 : f64
  memref.dealloc %A : memref<?x?x?xf64>
  memref.dealloc %B : memref<?x?x?xf64>
  return
}

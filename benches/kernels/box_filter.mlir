// Applies a 3x3 box filter with clamped borders 60 times to a 1920x1080 u8 image of dynamic size.
func.func @box_filter(%O: memref<?x?xi8>, %I: memref<?x?xi8>, %h: index, %w: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c3 = arith.constant 3 : index
  %c9_i32 = arith.constant 9 : i32
  scf.for %y = %c0 to %h step %c1 {
    scf.for %x = %c0 to %w step %c1 {
      %1 = scf.for %dy = %c0 to %c3 step %c1 iter_args(%s_dy = %c0_i32) -> i32 {
        %2 = scf.for %dx = %c0 to %c3 step %c1 iter_args(%s_dx = %s_dy) -> i32 {
          %3 = arith.addi %y, %dy : index
          %4 = arith.subi %3, %c1 : index
          %5 = arith.maxsi %4, %c0 : index
          %6 = arith.subi %h, %c1 : index
          %7 = arith.minsi %5, %6 : index
          %8 = arith.addi %x, %dx : index
          %9 = arith.subi %8, %c1 : index
          %10 = arith.maxsi %9, %c0 : index
          %11 = arith.subi %w, %c1 : index
          %12 = arith.minsi %10, %11 : index
          %13 = memref.load %I[%7, %12] : memref<?x?xi8>
          %14 = arith.extui %13 : i8 to i32
          %15 = arith.addi %s_dx, %14 : i32
          scf.yield %15 : i32
        }
        scf.yield %2 : i32
      }
      %16 = arith.divsi %1, %c9_i32 : i32
      %17 = arith.trunci %16 : i32 to i8
      memref.store %17, %O[%y, %x] : memref<?x?xi8>
    }
  }
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c13 = arith.constant 13 : index
  %c251 = arith.constant 251 : index
  %c9 = arith.constant 9 : index
  %c15 = arith.constant 15 : index
  %c60 = arith.constant 60 : index
  %c0_i64 = arith.constant 0 : i64
  %h = arith.constant 1080 : index
  %w = arith.constant 1920 : index
  %O = memref.alloc(%h, %w) : memref<?x?xi8>
  scf.for %i0 = %c0 to %h step %c1 {
    scf.for %i1 = %c0 to %w step %c1 {
      %1 = arith.muli %i0, %c7 : index
      %2 = arith.muli %i1, %c13 : index
      %3 = arith.addi %1, %2 : index
      %4 = arith.remsi %3, %c251 : index
      %5 = arith.addi %4, %c1 : index
      %6 = arith.index_cast %5 : index to i8
      memref.store %6, %O[%i0, %i1] : memref<?x?xi8>
    }
  }
  %I = memref.alloc(%h, %w) : memref<?x?xi8>
  scf.for %i0 = %c0 to %h step %c1 {
    scf.for %i1 = %c0 to %w step %c1 {
      %7 = arith.muli %i0, %c9 : index
      %8 = arith.muli %i1, %c15 : index
      %9 = arith.addi %7, %8 : index
      %10 = arith.remsi %9, %c251 : index
      %11 = arith.addi %10, %c1 : index
      %12 = arith.index_cast %11 : index to i8
      memref.store %12, %I[%i0, %i1] : memref<?x?xi8>
    }
  }
  scf.for %round = %c0 to %c60 step %c1 {
    func.call @box_filter(%O, %I, %h, %w) : (memref<?x?xi8>, memref<?x?xi8>, index, index) -> ()
  }
  %13 = scf.for %i0 = %c0 to %h step %c1 iter_args(%s_i0 = %c0_i64) -> i64 {
    %14 = scf.for %i1 = %c0 to %w step %c1 iter_args(%s_i1 = %s_i0) -> i64 {
      %15 = memref.load %O[%i0, %i1] : memref<?x?xi8>
      %16 = arith.extui %15 : i8 to i64
      %17 = arith.remsi %i1, %c7 : index
      %18 = arith.addi %17, %c1 : index
      %19 = arith.index_cast %18 : index to i64
      %20 = arith.muli %16, %19 : i64
      %21 = arith.addi %s_i1, %20 : i64
      scf.yield %21 : i64
    }
    scf.yield %14 : i64
  }
  vector.print %13 : i64
  memref.dealloc %O : memref<?x?xi8>
  memref.dealloc %I : memref<?x?xi8>
  return
}

// TEST: run

memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]> {alignment = 64}
memref.global "private" @counter : memref<index> = dense<40>
memref.global "private" @scratch : memref<2xi32> = uninitialized

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<2x2xi32>
  %row = memref.subview %table[1, 0] [1, 2] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[1], offset: 2>>
  %scratch = memref.get_global @scratch : memref<2xi32>
  memref.copy %row, %scratch : memref<2xi32, strided<[1], offset: 2>> to memref<2xi32>
  %aligned = memref.assume_alignment %table, 64 : memref<2x2xi32>
  %a, %b = memref.distinct_objects %aligned, %scratch : memref<2x2xi32>, memref<2xi32>
  memref.prefetch %a[%c0, %c0], read, locality<3>, data : memref<2x2xi32>
  %0 = memref.load %a[%c0, %c1] : memref<2x2xi32>
  %1 = memref.load %b[%c1] {nontemporal = true} : memref<2xi32>
  vector.print %0 : i32
  vector.print %1 : i32
  %counter = memref.get_global @counter : memref<index>
  %2 = memref.load %counter[] : memref<index>
  vector.print %2 : index
  return
}
//> 2
//> 4
//> 40

// -----

// Atomic updates from many threads, also of kinds that the machine has no instruction for.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = arith.constant 1001 : index
  %one = arith.constant 1 : i32
  %minus_one = arith.constant -1 : i32
  %unit = arith.constant 1.0 : f32
  %ints = memref.alloc() : memref<3xi32>
  %floats = memref.alloc() : memref<3xf32>
  scf.for %i = %c0 to %c2 step %c1 {
    memref.store %one, %ints[%i] : memref<3xi32>
    memref.store %unit, %floats[%i] : memref<3xf32>
  }
  %0 = memref.atomic_rmw assign %one, %ints[%c2] : (i32, memref<3xi32>) -> i32
  %1 = memref.atomic_rmw assign %unit, %floats[%c2] : (f32, memref<3xf32>) -> f32
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = arith.index_cast %i : index to i32
    %y = arith.sitofp %x : i32 to f32
    %2 = memref.atomic_rmw addi %x, %ints[%c0] : (i32, memref<3xi32>) -> i32
    %3 = memref.atomic_rmw muli %minus_one, %ints[%c1] : (i32, memref<3xi32>) -> i32
    %4 = memref.atomic_rmw maxs %x, %ints[%c2] : (i32, memref<3xi32>) -> i32
    %5 = memref.atomic_rmw addf %unit, %floats[%c0] : (f32, memref<3xf32>) -> f32
    %6 = memref.atomic_rmw maximumf %y, %floats[%c1] : (f32, memref<3xf32>) -> f32
    %7 = memref.generic_atomic_rmw %floats[%c2] : memref<3xf32> {
    ^bb0(%old: f32):
      %new = arith.subf %old, %y : f32
      memref.atomic_yield %new : f32
    }
  }
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %x = memref.load %ints[%i] : memref<3xi32>
    %y = memref.load %floats[%i] : memref<3xf32>
    vector.print %x : i32 punctuation <comma>
    vector.print %y : f32
  }
  %old = memref.atomic_rmw mulf %unit, %floats[%c0] : (f32, memref<3xf32>) -> f32
  vector.print %old : f32
  return
}
//> 500501, 1002
//> -1, 1000
//> 1000, -500499
//> 1002

// -----

// Neither the scope nor the cast nor the dynamic index may use up the stack.
func.func @last_size(%m: memref<*xi32>) -> index {
  %c1 = arith.constant 1 : index
  %rank = memref.rank %m : memref<*xi32>
  %last = arith.subi %rank, %c1 : index
  %size = memref.dim %m, %last : memref<*xi32>
  return %size : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = arith.constant 2000000 : index
  %m = memref.alloc() : memref<2x3xi32>
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {
    %parity = arith.remui %i, %c2 : index
    %from_scope = memref.alloca_scope -> index {
      %buffer = memref.alloca() : memref<64xindex>
      scf.for %j = %c0 to %c2 step %c1 {
        memref.store %j, %buffer[%j] : memref<64xindex>
      }
      %x = memref.load %buffer[%parity] : memref<64xindex>
      memref.alloca_scope.return %x : index
    }
    %unranked = memref.cast %m : memref<2x3xi32> to memref<*xi32>
    %from_cast = func.call @last_size(%unranked) : (memref<*xi32>) -> index
    %from_dim = memref.dim %m, %parity : memref<2x3xi32>
    %next = affine.apply affine_map<(a, b, c, d) -> (a + b + c + d)>(%sum, %from_scope, %from_cast, %from_dim)
    scf.yield %next : index
  }
  vector.print %total : index
  return
}
//> 12000000

// -----

// Allocations with layouts, in other memory spaces, and of memrefs.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c100 = arith.constant 100 : index
  %x = arith.constant 7 : i32
  %padded = memref.alloc(%c2)[%c2, %c100] : memref<?x3xi32, strided<[?, 2], offset: ?>>
  memref.store %x, %padded[%c1, %c2] : memref<?x3xi32, strided<[?, 2], offset: ?>>
  %raw = memref.reinterpret_cast %padded to offset: [106], sizes: [], strides: [] : memref<?x3xi32, strided<[?, 2], offset: ?>> to memref<i32, strided<[], offset: 106>>
  %0 = memref.load %raw[] : memref<i32, strided<[], offset: 106>>
  vector.print %0 : i32
  memref.dealloc %padded : memref<?x3xi32, strided<[?, 2], offset: ?>>

  %mapped = memref.alloca()[%c100] : memref<2x2xi32, affine_map<(i, j)[n] -> (i * n + j + 5)>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %mapped : memref<2x2xi32, affine_map<(i, j)[n] -> (i * n + j + 5)>> -> memref<i32>, index, index, index, index, index
  vector.print %offset : index
  vector.print %strides#0 : index

  %near = memref.alloc() : memref<2xi32>
  %far = memref.alloc() : memref<2xi32, 1>
  %tag = memref.alloca() : memref<i32, 2>
  memref.store %x, %near[%c0] : memref<2xi32>
  memref.dma_start %near[%c0], %far[%c1], %c1, %tag[] : memref<2xi32>, memref<2xi32, 1>, memref<i32, 2>
  memref.dma_wait %tag[], %c1 : memref<i32, 2>
  %unranked = memref.cast %far : memref<2xi32, 1> to memref<*xi32, 1>
  %moved = memref.memory_space_cast %unranked : memref<*xi32, 1> to memref<*xi32>
  %ranked = memref.cast %moved : memref<*xi32> to memref<2xi32>
  %holder = memref.alloc() : memref<3xmemref<2xi32>>
  memref.store %ranked, %holder[%c2] : memref<3xmemref<2xi32>>
  %held = memref.load %holder[%c2] : memref<3xmemref<2xi32>>
  %1 = memref.load %held[%c1] : memref<2xi32>
  vector.print %1 : i32
  memref.dealloc %unranked : memref<*xi32, 1>
  return
}
//> 7
//> 5
//> 100
//> 7

// -----

// A column whose width is 1 only at run time keeps the stride of its rows.
func.func @second_of_column(%m: memref<2x4xi32>, %width: index) -> i32 {
  %c1 = arith.constant 1 : index
  %column = memref.subview %m[0, 0] [2, %width] [1, 1] : memref<2x4xi32> to memref<2x?xi32, strided<[4, 1]>>
  %flat = memref.collapse_shape %column [[0, 1]] : memref<2x?xi32, strided<[4, 1]>> into memref<?xi32, strided<[?]>>
  %x = memref.load %flat[%c1] : memref<?xi32, strided<[?]>>
  return %x : i32
}

memref.global "private" constant @grid : memref<2x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7]]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.get_global @grid : memref<2x4xi32>
  %0 = call @second_of_column(%m, %c1) : (memref<2x4xi32>, index) -> i32
  %1 = call @second_of_column(%m, %c4) : (memref<2x4xi32>, index) -> i32
  vector.print %0 : i32
  vector.print %1 : i32
  return
}
//> 4
//> 1

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %tiled = memref.alloc() : memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>  // error: is not lowered
  %0 = memref.load %tiled[%c0] : memref<8xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
  vector.print %0 : i32
  return
}

// TEST: opt --canonicalize --allow-unregistered-dialect --mlir-print-local-scope
// Bounds and subscripts take in the maps that feed them, and what the loops' ranges settle.
func.func @tiles(%cells: memref<40xf32>, %n: index, %x: f32) {
  %eight = arith.constant 8 : index
  %any = memref.cast %cells : memref<40xf32> to memref<?xf32>
  affine.for %tile = 0 to 40 step 8 {
    affine.for %i = 0 to min affine_map<(d0)[s0] -> (s0, 40 - d0)>(%tile)[%eight] {
      %at = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%tile, %i)
      affine.store %x, %any[%at mod 40] : memref<?xf32>
      affine.store %x, %cells[(%i - 1) floordiv 8 + (%i - 8) floordiv 8] : memref<40xf32>
    }
    affine.for %i = max affine_map<(d0) -> (d0, 0, d0)>(%tile) to min affine_map<()[s0] -> (s0, 64, 48)>()[%n] {
      "user.visit"(%i) : (index) -> ()
    }
  }
  affine.parallel (%i) = (%eight) to (%n + %eight) {
    affine.store %x, %cells[%i] : memref<40xf32>
  }
  return
}
//> module {
//>   func.func @tiles(%arg0: memref<40xf32>, %arg1: index, %arg2: f32) {
//>     affine.for %arg3 = 0 to 40 step 8 {
//>       affine.for %arg4 = 0 to 8 {
//>         affine.store %arg2, %arg0[%arg3 + %arg4] : memref<40xf32>
//>         affine.store %arg2, %arg0[(%arg4 - 1) floordiv 8 - 1] : memref<40xf32>
//>       }
//>       affine.for %arg4 = affine_map<(d0) -> (d0)>(%arg3) to min affine_map<()[s0] -> (s0, 48)>()[%arg1] {
//>         "user.visit"(%arg4) : (index) -> ()
//>       }
//>     }
//>     affine.parallel (%arg3) = (8) to (symbol(%arg1) + 8) {
//>       affine.store %arg2, %arg0[%arg3] : memref<40xf32>
//>     }
//>     return
//>   }
//> }

// -----
// Only what holds for any number of rounds is taken from a loop whose count is unknown.
func.func @results(%n: index, %a: i8, %b: i8) -> (i8, i8, i8, i8, i8) {
  %never = affine.for %i = 4 to 4 iter_args(%x = %a) -> i8 {
    %y = "user.next"(%x) : (i8) -> i8
    affine.yield %y : i8
  }
  %last = affine.for %i = 0 to 3 iter_args(%x = %a) -> i8 { affine.yield %b : i8 }
  %maybe = affine.for %i = 0 to %n iter_args(%x = %a) -> i8 { affine.yield %b : i8 }
  %swapped:2 = affine.for %i = 0 to 2 iter_args(%x = %a, %y = %b) -> (i8, i8) { affine.yield %y, %x : i8, i8 }
  return %never, %last, %maybe, %swapped#0, %swapped#1 : i8, i8, i8, i8, i8
}
//> module {
//>   func.func @results(%arg0: index, %arg1: i8, %arg2: i8) -> (i8, i8, i8, i8, i8) {
//>     %0 = affine.for %arg3 = 0 to %arg0 iter_args(%arg4 = %arg1) -> (i8) {
//>       affine.yield %arg2 : i8
//>     }
//>     %1:2 = affine.for %arg3 = 0 to 2 iter_args(%arg4 = %arg1, %arg5 = %arg2) -> (i8, i8) {
//>       affine.yield %arg5, %arg4 : i8, i8
//>     }
//>     return %arg1, %arg2, %0, %1#0, %1#1 : i8, i8, i8, i8, i8
//>   }
//> }

// -----
func.func @conditions(%n: index, %a: i8, %b: i8) -> i8 {
  %three = arith.constant 3 : index
  %chosen = affine.if affine_set<(d0, d1) : (d1 >= 0, d0 - 4 == 0)>(%three, %n) -> i8 {
    affine.yield %a : i8
  } else {
    affine.yield %b : i8
  }
  affine.if affine_set<(d0, d1) : (d1 - d0 >= 0)>(%three, %n) {
    "user.visit"() : () -> ()
  } else {
  }
  return %chosen : i8
}
//> module {
//>   func.func @conditions(%arg0: index, %arg1: i8, %arg2: i8) -> i8 {
//>     affine.if affine_set<()[s0] : (s0 - 3 >= 0)>()[%arg0] {
//>       "user.visit"() : () -> ()
//>     }
//>     return %arg2 : i8
//>   }
//> }

// -----
// The first digit has no limit, whatever its size says.
func.func @digits(%x: index, %y: index, %n: index) -> (index, index, index, index, index, index) {
  %minus = arith.constant -7 : index
  %known:2 = affine.delinearize_index %minus into (1, 4) : index, index
  %parts:3 = affine.delinearize_index %x into (%n, 6) : index, index, index
  %whole = affine.linearize_index [%parts#0, %parts#1, %parts#2] by (%n, 6) : index
  %joined = affine.linearize_index disjoint [%x, %y] by (12) : index
  %again:3 = affine.delinearize_index %joined into (3, 4) : index, index, index
  return %known#0, %known#1, %whole, %again#0, %again#1, %again#2 : index, index, index, index, index, index
}
//> module {
//>   func.func @digits(%arg0: index, %arg1: index, %arg2: index) -> (index, index, index, index, index, index) {
//>     %c-2 = arith.constant -2 : index
//>     %c1 = arith.constant 1 : index
//>     %0:2 = affine.delinearize_index %arg1 into (3, 4) : index, index
//>     return %c-2, %c1, %arg0, %arg0, %0#0, %0#1 : index, index, index, index, index, index
//>   }
//> }

// TEST: opt --cse
// Twins merge, in either order of commutative operands, but not across types or flags. Dead ops go.
func.func @pure(%x: i32, %y: i32) -> (i32, i32, i32, i32, i64, i16) {
  %a = arith.addi %x, %y : i32
  %b = arith.addi %y, %x : i32
  %c = arith.addi %x, %y overflow<nsw> : i32
  %dead = arith.muli %a, %a : i32
  %d = arith.subi %y, %x : i32
  %wide = arith.extsi %b : i32 to i64
  %narrow = arith.trunci %a : i32 to i16
  return %a, %b, %c, %d, %wide, %narrow : i32, i32, i32, i32, i64, i16
}
//> module {
//>   func.func @pure(%arg0: i32, %arg1: i32) -> (i32, i32, i32, i32, i64, i16) {
//>     %0 = arith.addi %arg0, %arg1 : i32
//>     %1 = arith.addi %arg0, %arg1 overflow<nsw> : i32
//>     %2 = arith.subi %arg1, %arg0 : i32
//>     %3 = arith.extsi %0 : i32 to i64
//>     %4 = arith.trunci %0 : i32 to i16
//>     return %0, %0, %1, %2, %3, %4 : i32, i32, i32, i32, i64, i16
//>   }
//> }
// -----
// An op stands in only for those that it dominates.
func.func @branches(%p: i1, %x: i32) -> i32 {
  %top = arith.muli %x, %x : i32
  cf.cond_br %p, ^left, ^right
^left:
  %again = arith.muli %x, %x : i32
  %l = arith.addi %again, %top : i32
  return %l : i32
^right:
  %r = arith.addi %top, %top : i32
  return %r : i32
}
//> module {
//>   func.func @branches(%arg0: i1, %arg1: i32) -> i32 {
//>     %0 = arith.muli %arg1, %arg1 : i32
//>     cf.cond_br %arg0, ^bb1, ^bb2
//>   ^bb1:  // pred: ^bb0
//>     %1 = arith.addi %0, %0 : i32
//>     return %1 : i32
//>   ^bb2:  // pred: ^bb0
//>     %2 = arith.addi %0, %0 : i32
//>     return %2 : i32
//>   }
//> }
// -----
// Loads merge until something writes; allocations never do.
func.func @memory(%m: memref<i8>) -> (i8, i8, i8, memref<i8>, memref<i8>) {
  %a = memref.load %m[] : memref<i8>
  %n = memref.alloc() : memref<i8>
  %o = memref.alloc() : memref<i8>
  %b = memref.load %m[] : memref<i8>
  memref.store %b, %n[] : memref<i8>
  %c = memref.load %m[] : memref<i8>
  return %a, %b, %c, %n, %o : i8, i8, i8, memref<i8>, memref<i8>
}
//> module {
//>   func.func @memory(%arg0: memref<i8>) -> (i8, i8, i8, memref<i8>, memref<i8>) {
//>     %0 = memref.load %arg0[] : memref<i8>
//>     %alloc = memref.alloc() : memref<i8>
//>     %alloc_0 = memref.alloc() : memref<i8>
//>     memref.store %0, %alloc[] : memref<i8>
//>     %1 = memref.load %arg0[] : memref<i8>
//>     return %0, %0, %1, %alloc, %alloc_0 : i8, i8, i8, memref<i8>, memref<i8>
//>   }
//> }
// -----
// Ops with regions merge when the regions are alike.
func.func @regions(%p: i1, %x: i8, %y: i8) -> (i8, i8, i8) {
  %a = scf.if %p -> i8 { scf.yield %x : i8 } else { scf.yield %y : i8 }
  %b = scf.if %p -> i8 { scf.yield %x : i8 } else { scf.yield %y : i8 }
  %c = scf.if %p -> i8 { scf.yield %y : i8 } else { scf.yield %x : i8 }
  return %a, %b, %c : i8, i8, i8
}
//> module {
//>   func.func @regions(%arg0: i1, %arg1: i8, %arg2: i8) -> (i8, i8, i8) {
//>     %0 = scf.if %arg0 -> (i8) {
//>       scf.yield %arg1 : i8
//>     } else {
//>       scf.yield %arg2 : i8
//>     }
//>     %1 = scf.if %arg0 -> (i8) {
//>       scf.yield %arg2 : i8
//>     } else {
//>       scf.yield %arg1 : i8
//>     }
//>     return %0, %0, %1 : i8, i8, i8
//>   }
//> }

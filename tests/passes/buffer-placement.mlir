// TEST: opt --buffer-hoisting
// The second allocation's size is computed in its branch.
func.func @diamond(%c: i1, %n: index) -> memref<?xf32> {
  cf.cond_br %c, ^left, ^right
^left:
  %a = memref.alloc(%n) : memref<?xf32>
  cf.br ^end(%a : memref<?xf32>)
^right:
  %twice = arith.addi %n, %n : index
  %b = memref.alloc(%twice) : memref<?xf32>
  cf.br ^end(%b : memref<?xf32>)
^end(%r: memref<?xf32>):
  return %r : memref<?xf32>
}
//> module {
//>   func.func @diamond(%arg0: i1, %arg1: index) -> memref<?xf32> {
//>     %alloc = memref.alloc(%arg1) : memref<?xf32>
//>     cf.cond_br %arg0, ^bb1, ^bb2
//>   ^bb1:  // pred: ^bb0
//>     cf.br ^bb3(%alloc : memref<?xf32>)
//>   ^bb2:  // pred: ^bb0
//>     %0 = arith.addi %arg1, %arg1 : index
//>     %alloc_0 = memref.alloc(%0) : memref<?xf32>
//>     cf.br ^bb3(%alloc_0 : memref<?xf32>)
//>   ^bb3(%1: memref<?xf32>):  // 2 preds: ^bb1, ^bb2
//>     return %1 : memref<?xf32>
//>   }
//> }

// -----
// TEST: opt --buffer-loop-hoisting
// These stay: a buffer whose size changes, one that is carried, one that is freed, and one for each thread.
func.func @loops(%n: index, %start: memref<1xf32>) {
  %last = scf.for %i = %n to %n step %n iter_args(%old = %start) -> memref<1xf32> {
    %carried = memref.alloc() : memref<1xf32>
    scf.for %j = %n to %n step %n {
      %scratch = memref.alloc() : memref<2xf32>
      %row = memref.alloc(%i) : memref<?xf32>
      %freed = memref.alloc() : memref<3xf32>
      memref.dealloc %freed : memref<3xf32>
    }
    scf.forall (%k) in (4) {
      %own = memref.alloc() : memref<4xf32>
    }
    scf.yield %carried : memref<1xf32>
  }
  return
}
//> module {
//>   func.func @loops(%arg0: index, %arg1: memref<1xf32>) {
//>     %alloc = memref.alloc() : memref<2xf32>
//>     %0 = scf.for %arg2 = %arg0 to %arg0 step %arg0 iter_args(%arg3 = %arg1) -> (memref<1xf32>) {
//>       %alloc_0 = memref.alloc() : memref<1xf32>
//>       %alloc_1 = memref.alloc(%arg2) : memref<?xf32>
//>       scf.for %arg4 = %arg0 to %arg0 step %arg0 {
//>         %alloc_2 = memref.alloc() : memref<3xf32>
//>         memref.dealloc %alloc_2 : memref<3xf32>
//>       }
//>       scf.forall (%arg4) in (4) {
//>         %alloc_2 = memref.alloc() : memref<4xf32>
//>       }
//>       scf.yield %alloc_0 : memref<1xf32>
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --promote-buffers-to-stack=max-alloc-size-in-bytes=16
func.func @promote(%n: index, %any: memref<*xf32>) -> memref<1xf32> {
  %small = memref.alloc() : memref<4xf32>
  %large = memref.alloc() : memref<5xf32>
  %rank = memref.rank %any : memref<*xf32>
  %shape = memref.alloc(%rank) : memref<?xindex>
  %square = memref.alloc(%rank, %rank) : memref<?x?xindex>
  %unknown = memref.alloc(%n) : memref<?xi8>
  scf.for %i = %n to %n step %n {
    %repeated = memref.alloc() : memref<2xf32>
  }
  %outlives = memref.alloca_scope -> (memref<3xf32>) {
    %inner = memref.alloc() : memref<3xf32>
    memref.alloca_scope.return %inner : memref<3xf32>
  }
  %returned = memref.alloc() : memref<1xf32>
  return %returned : memref<1xf32>
}
//> module {
//>   func.func @promote(%arg0: index, %arg1: memref<*xf32>) -> memref<1xf32> {
//>     %alloca = memref.alloca() : memref<4xf32>
//>     %alloc = memref.alloc() : memref<5xf32>
//>     %0 = memref.rank %arg1 : memref<*xf32>
//>     %alloca_0 = memref.alloca(%0) : memref<?xindex>
//>     %alloc_1 = memref.alloc(%0, %0) : memref<?x?xindex>
//>     %alloc_2 = memref.alloc(%arg0) : memref<?xi8>
//>     scf.for %arg2 = %arg0 to %arg0 step %arg0 {
//>       %alloc_4 = memref.alloc() : memref<2xf32>
//>     }
//>     %1 = memref.alloca_scope  -> (memref<3xf32>) {
//>       %alloc_4 = memref.alloc() : memref<3xf32>
//>       memref.alloca_scope.return %alloc_4 : memref<3xf32>
//>     }
//>     %alloc_3 = memref.alloc() : memref<1xf32>
//>     return %alloc_3 : memref<1xf32>
//>   }
//> }

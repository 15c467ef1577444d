// TEST: opt --scf-forall-to-for
func.func @to_for(%n: index, %m: memref<?x?xindex>) {
  scf.forall (%i, %j) = (1, 0) to (%n, 8) step (1, 2) {
    memref.store %n, %m[%i, %j] : memref<?x?xindex>
  }
  return
}
//> module {
//>   func.func @to_for(%arg0: index, %arg1: memref<?x?xindex>) {
//>     %c1 = arith.constant 1 : index
//>     %c0 = arith.constant 0 : index
//>     %c8 = arith.constant 8 : index
//>     %c1_0 = arith.constant 1 : index
//>     %c2 = arith.constant 2 : index
//>     scf.for %arg2 = %c1 to %arg0 step %c1_0 {
//>       scf.for %arg3 = %c0 to %c8 step %c2 {
//>         memref.store %arg0, %arg1[%arg2, %arg3] : memref<?x?xindex>
//>       }
//>     }
//>     return
//>   }
//> }

// -----
func.func @never_ends() {
  scf.forall (%i) = (0) to (4) step (0) { // error: steps must be positive
  }
  return
}

// -----
// TEST: opt --scf-forall-to-parallel
func.func @to_parallel(%n: index, %m: memref<?xindex>) {
  scf.forall (%i) in (%n) {
    scf.forall () in () {
      memref.store %n, %m[%i] : memref<?xindex>
    }
  }
  return
}
//> module {
//>   func.func @to_parallel(%arg0: index, %arg1: memref<?xindex>) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     scf.parallel (%arg2) = (%c0) to (%arg0) step (%c1) {
//>       memref.store %arg0, %arg1[%arg2] : memref<?xindex>
//>       scf.reduce
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --scf-parallel-for-to-nested-fors
func.func @parallel_to_for(%n: index, %m: memref<?x?xindex>) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
    memref.store %n, %m[%i, %j] : memref<?x?xindex>
  }
  return
}
//> module {
//>   func.func @parallel_to_for(%arg0: index, %arg1: memref<?x?xindex>) {
//>     scf.for %arg2 = %arg0 to %arg0 step %arg0 {
//>       scf.for %arg3 = %arg0 to %arg0 step %arg0 {
//>         memref.store %arg0, %arg1[%arg2, %arg3] : memref<?x?xindex>
//>       }
//>     }
//>     return
//>   }
//> }

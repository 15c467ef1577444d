// TEST: opt --interchange-loops --canonicalize
// Column by column becomes row by row.
func.func @f(%a: memref<1000x1000xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      memref.store %x, %a[%j, %i] : memref<1000x1000xf32>
    }
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<1000x1000xf32>, %arg1: f32) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     scf.for %arg2 = %c0 to %c1000 step %c1 {
//>       scf.for %arg3 = %c0 to %c1000 step %c1 {
//>         memref.store %arg1, %arg0[%arg2, %arg3] : memref<1000x1000xf32>
//>       }
//>     }
//>     return
//>   }
//> }

// -----
// Each iteration reads what one in an earlier column and a later row wrote, so the order stays.
func.func @f(%a: memref<1001x1001xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %below = arith.addi %j, %c1 : index
      %right = arith.addi %i, %c1 : index
      %x = memref.load %a[%below, %i] : memref<1001x1001xf32>
      memref.store %x, %a[%j, %right] : memref<1001x1001xf32>
    }
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<1001x1001xf32>) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     scf.for %arg1 = %c0 to %c1000 step %c1 {
//>       %0 = arith.addi %arg1, %c1 : index
//>       scf.for %arg2 = %c0 to %c1000 step %c1 {
//>         %1 = arith.addi %arg2, %c1 : index
//>         %2 = memref.load %arg0[%1, %arg1] : memref<1001x1001xf32>
//>         memref.store %2, %arg0[%arg2, %0] : memref<1001x1001xf32>
//>       }
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --tile-loops --canonicalize
// A transposition.
func.func @f(%a: memref<1000x1000xf32>) -> memref<1000x1000xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  %b = memref.alloc() : memref<1000x1000xf32>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %x = memref.load %a[%j, %i] : memref<1000x1000xf32>
      memref.store %x, %b[%i, %j] : memref<1000x1000xf32>
    }
  }
  return %b : memref<1000x1000xf32>
}
//> module {
//>   func.func @f(%arg0: memref<1000x1000xf32>) -> memref<1000x1000xf32> {
//>     %c32 = arith.constant 32 : index
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     %alloc = memref.alloc() : memref<1000x1000xf32>
//>     scf.for %arg1 = %c0 to %c1000 step %c32 {
//>       %0 = arith.subi %c1000, %arg1 : index
//>       %1 = arith.minsi %0, %c32 : index
//>       %2 = arith.addi %arg1, %1 : index
//>       scf.for %arg2 = %c0 to %c1000 step %c32 {
//>         %3 = arith.subi %c1000, %arg2 : index
//>         %4 = arith.minsi %3, %c32 : index
//>         %5 = arith.addi %arg2, %4 : index
//>         scf.for %arg3 = %arg1 to %2 step %c1 {
//>           scf.for %arg4 = %arg2 to %5 step %c1 {
//>             %6 = memref.load %arg0[%arg4, %arg3] : memref<1000x1000xf32>
//>             memref.store %6, %alloc[%arg3, %arg4] : memref<1000x1000xf32>
//>           }
//>         }
//>       }
//>     }
//>     return %alloc : memref<1000x1000xf32>
//>   }
//> }

// -----
// TEST: opt --replace-loop-scalars --canonicalize
// The total stays in a value, if a test shows that it is not one of the terms.
func.func @f(%a: memref<1000xf32>, %total: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<1000xf32>
    %old = memref.load %total[] : memref<f32>
    %new = arith.addf %old, %x : f32
    memref.store %new, %total[] : memref<f32>
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<1000xf32>, %arg1: memref<f32>) {
//>     %c4 = arith.constant 4 : index
//>     %c4000 = arith.constant 4000 : index
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<1000xf32> -> index
//>     %0 = arith.addi %intptr, %c4000 : index
//>     %intptr_0 = memref.extract_aligned_pointer_as_index %arg1 : memref<f32> -> index
//>     %1 = arith.addi %intptr_0, %c4 : index
//>     %2 = arith.cmpi ule, %0, %intptr_0 : index
//>     %3 = arith.cmpi ule, %1, %intptr : index
//>     %4 = arith.ori %2, %3 : i1
//>     scf.if %4 {
//>       %5 = memref.load %arg1[] : memref<f32>
//>       %6 = scf.for %arg2 = %c0 to %c1000 step %c1 iter_args(%arg3 = %5) -> (f32) {
//>         %7 = memref.load %arg0[%arg2] : memref<1000xf32>
//>         %8 = arith.addf %arg3, %7 : f32
//>         scf.yield %8 : f32
//>       }
//>       memref.store %6, %arg1[] : memref<f32>
//>     } else {
//>       scf.for %arg2 = %c0 to %c1000 step %c1 {
//>         %5 = memref.load %arg0[%arg2] : memref<1000xf32>
//>         %6 = memref.load %arg1[] : memref<f32>
//>         %7 = arith.addf %6, %5 : f32
//>         memref.store %7, %arg1[] : memref<f32>
//>       }
//>     }
//>     return
//>   }
//> }

// -----
// What one iteration stores, the next has without a load.
func.func @f(%a: memref<1001xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<1001xf32>
    %y = arith.mulf %x, %x : f32
    %next = arith.addi %i, %c1 : index
    memref.store %y, %a[%next] : memref<1001xf32>
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<1001xf32>) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     %0 = memref.load %arg0[%c0] : memref<1001xf32>
//>     %1 = scf.for %arg1 = %c0 to %c1000 step %c1 iter_args(%arg2 = %0) -> (f32) {
//>       %2 = arith.mulf %arg2, %arg2 : f32
//>       %3 = arith.addi %arg1, %c1 : index
//>       memref.store %2, %arg0[%3] : memref<1001xf32>
//>       scf.yield %2 : f32
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --vectorize-loops --canonicalize
// Bytes that are widened to 32 bits are worked on in 16. The old loop does the last 8.
func.func @f(%a: memref<1000xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  %full = arith.constant 255 : i32
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<1000xi8>
    %wide = arith.extui %x : i8 to i32
    %square = arith.muli %wide, %wide : i32
    %mean = arith.divsi %square, %full : i32
    %y = arith.trunci %mean : i32 to i8
    memref.store %y, %a[%i] : memref<1000xi8>
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<1000xi8>) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     %c255_i32 = arith.constant 255 : i32
//>     %c16 = arith.constant 16 : index
//>     %c992 = arith.constant 992 : index
//>     %cst = arith.constant dense<255> : vector<16xi16>
//>     scf.for %arg1 = %c0 to %c992 step %c16 {
//>       %0 = vector.load %arg0[%arg1] : memref<1000xi8>, vector<16xi8>
//>       %1 = arith.extui %0 : vector<16xi8> to vector<16xi16>
//>       %2 = arith.muli %1, %1 : vector<16xi16>
//>       %3 = arith.divui %2, %cst : vector<16xi16>
//>       %4 = arith.trunci %3 overflow<nuw> : vector<16xi16> to vector<16xi8>
//>       vector.store %4, %arg0[%arg1] : memref<1000xi8>, vector<16xi8>
//>     }
//>     scf.for %arg1 = %c992 to %c1000 step %c1 {
//>       %0 = memref.load %arg0[%arg1] : memref<1000xi8>
//>       %1 = arith.extui %0 : i8 to i32
//>       %2 = arith.muli %1, %1 : i32
//>       %3 = arith.divui %2, %c255_i32 : i32
//>       %4 = arith.trunci %3 : i32 to i8
//>       memref.store %4, %arg0[%arg1] : memref<1000xi8>
//>     }
//>     return
//>   }
//> }

// -----
// A sum of floats keeps its order, so this stays scalar.
func.func @f(%a: memref<1000xf32>, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %start) -> f32 {
    %x = memref.load %a[%i] : memref<1000xf32>
    %next = arith.addf %so_far, %x : f32
    scf.yield %next : f32
  }
  return %sum : f32
}
//> module {
//>   func.func @f(%arg0: memref<1000xf32>, %arg1: f32) -> f32 {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     %0 = scf.for %arg2 = %c0 to %c1000 step %c1 iter_args(%arg3 = %arg1) -> (f32) {
//>       %1 = memref.load %arg0[%arg2] : memref<1000xf32>
//>       %2 = arith.addf %arg3, %1 : f32
//>       scf.yield %2 : f32
//>     }
//>     return %0 : f32
//>   }
//> }

// -----
// The sums of columns keep their order in the lanes of the outer loop.
func.func @f(%a: memref<1000x32xf32>, %start: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  %width = arith.constant 32 : index
  scf.for %j = %c0 to %width step %c1 {
    %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %start) -> f32 {
      %x = memref.load %a[%i, %j] : memref<1000x32xf32>
      %next = arith.addf %so_far, %x : f32
      scf.yield %next : f32
    }
    memref.store %sum, %a[%c0, %j] : memref<1000x32xf32>
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<1000x32xf32>, %arg1: f32) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     %c32 = arith.constant 32 : index
//>     %c16 = arith.constant 16 : index
//>     %0 = vector.broadcast %arg1 : f32 to vector<16xf32>
//>     scf.for %arg2 = %c0 to %c32 step %c16 {
//>       %1 = scf.for %arg3 = %c0 to %c1000 step %c1 iter_args(%arg4 = %0) -> (vector<16xf32>) {
//>         %2 = vector.load %arg0[%arg3, %arg2] : memref<1000x32xf32>, vector<16xf32>
//>         %3 = arith.addf %arg4, %2 : vector<16xf32>
//>         scf.yield %3 : vector<16xf32>
//>       }
//>       vector.store %1, %arg0[%c0, %arg2] : memref<1000x32xf32>, vector<16xf32>
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --unroll-and-jam-loops --canonicalize
// Four rows go side by side, since each waits for its own last element.
func.func @f(%a: memref<1000x1001xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %x = memref.load %a[%i, %j] : memref<1000x1001xf32>
      %next = arith.addi %j, %c1 : index
      memref.store %x, %a[%i, %next] : memref<1000x1001xf32>
    }
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<1000x1001xf32>) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     %c4 = arith.constant 4 : index
//>     %c2 = arith.constant 2 : index
//>     %c3 = arith.constant 3 : index
//>     scf.for %arg1 = %c0 to %c1000 step %c4 {
//>       %0 = arith.addi %arg1, %c1 : index
//>       %1 = arith.addi %arg1, %c2 : index
//>       %2 = arith.addi %arg1, %c3 : index
//>       scf.for %arg2 = %c0 to %c1000 step %c1 {
//>         %3 = memref.load %arg0[%arg1, %arg2] : memref<1000x1001xf32>
//>         %4 = arith.addi %arg2, %c1 : index
//>         memref.store %3, %arg0[%arg1, %4] : memref<1000x1001xf32>
//>         %5 = memref.load %arg0[%0, %arg2] : memref<1000x1001xf32>
//>         memref.store %5, %arg0[%0, %4] : memref<1000x1001xf32>
//>         %6 = memref.load %arg0[%1, %arg2] : memref<1000x1001xf32>
//>         memref.store %6, %arg0[%1, %4] : memref<1000x1001xf32>
//>         %7 = memref.load %arg0[%2, %arg2] : memref<1000x1001xf32>
//>         memref.store %7, %arg0[%2, %4] : memref<1000x1001xf32>
//>       }
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --parallelize-loops --canonicalize
// Each row needs the one before it, but its own elements are independent.
func.func @f(%a: memref<1001x1000xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %x = memref.load %a[%i, %j] : memref<1001x1000xf32>
      %next = arith.addi %i, %c1 : index
      memref.store %x, %a[%next, %j] : memref<1001x1000xf32>
    }
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<1001x1000xf32>) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     scf.for %arg1 = %c0 to %c1000 step %c1 {
//>       %0 = arith.addi %arg1, %c1 : index
//>       scf.parallel (%arg2) = (%c0) to (%c1000) step (%c1) {
//>         %1 = memref.load %arg0[%arg1, %arg2] : memref<1001x1000xf32>
//>         memref.store %1, %arg0[%0, %arg2] : memref<1001x1000xf32>
//>         scf.reduce
//>       }
//>     }
//>     return
//>   }
//> }

// -----
// The rows of a flat array are told apart.
func.func @f(%a: memref<?xf32>, %length: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %length step %c1 {
      %row = arith.muli %i, %length : index
      %k = arith.addi %row, %j : index
      memref.store %x, %a[%k] : memref<?xf32>
    }
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<?xf32>, %arg1: index, %arg2: f32) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     scf.parallel (%arg3) = (%c0) to (%c1000) step (%c1) {
//>       %0 = arith.muli %arg3, %arg1 : index
//>       scf.for %arg4 = %c0 to %arg1 step %c1 {
//>         %1 = arith.addi %0, %arg4 : index
//>         memref.store %arg2, %arg0[%1] : memref<?xf32>
//>       }
//>       scf.reduce
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --unroll-short-loops --canonicalize
// Three taps.
func.func @f(%a: memref<1000x3xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  %three = arith.constant 3 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %three step %c1 {
      memref.store %x, %a[%i, %j] : memref<1000x3xf32>
    }
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<1000x3xf32>, %arg1: f32) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1000 = arith.constant 1000 : index
//>     %c2 = arith.constant 2 : index
//>     scf.for %arg2 = %c0 to %c1000 step %c1 {
//>       memref.store %arg1, %arg0[%arg2, %c0] : memref<1000x3xf32>
//>       memref.store %arg1, %arg0[%arg2, %c1] : memref<1000x3xf32>
//>       memref.store %arg1, %arg0[%arg2, %c2] : memref<1000x3xf32>
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --parallelize-loops --canonicalize
// The tiles of one diagonal are independent.
func.func @f(%a: memref<1025x1025xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1024 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %below = arith.addi %i, %c1 : index
      %right = arith.addi %j, %c1 : index
      %x = memref.load %a[%i, %right] : memref<1025x1025xi32>
      %y = memref.load %a[%below, %j] : memref<1025x1025xi32>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %a[%below, %right] : memref<1025x1025xi32>
    }
  }
  return
}
//> module {
//>   func.func @f(%arg0: memref<1025x1025xi32>) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c1024 = arith.constant 1024 : index
//>     %c64 = arith.constant 64 : index
//>     %c256 = arith.constant 256 : index
//>     %c16 = arith.constant 16 : index
//>     %c4 = arith.constant 4 : index
//>     %c20 = arith.constant 20 : index
//>     %c-1 = arith.constant -1 : index
//>     scf.for %arg1 = %c1 to %c20 step %c1 {
//>       %0 = arith.subi %arg1, %c4 : index
//>       %1 = arith.maxsi %0, %c0 : index
//>       %2 = arith.minsi %arg1, %c16 : index
//>       scf.parallel (%arg2) = (%1) to (%2) step (%c1) {
//>         %3 = arith.subi %arg1, %arg2 : index
//>         %4 = arith.addi %3, %c-1 : index
//>         %5 = arith.muli %arg2, %c64 : index
//>         %6 = arith.muli %4, %c256 : index
//>         %7 = arith.addi %5, %c64 : index
//>         %8 = arith.subi %c1024, %6 : index
//>         %9 = arith.minsi %8, %c256 : index
//>         %10 = arith.addi %6, %9 : index
//>         scf.for %arg3 = %5 to %7 step %c1 {
//>           %11 = arith.addi %arg3, %c1 : index
//>           scf.for %arg4 = %6 to %10 step %c1 {
//>             %12 = arith.addi %arg4, %c1 : index
//>             %13 = memref.load %arg0[%arg3, %12] : memref<1025x1025xi32>
//>             %14 = memref.load %arg0[%11, %arg4] : memref<1025x1025xi32>
//>             %15 = arith.addi %13, %14 : i32
//>             memref.store %15, %arg0[%11, %12] : memref<1025x1025xi32>
//>           }
//>         }
//>         scf.reduce
//>       }
//>     }
//>     return
//>   }
//> }

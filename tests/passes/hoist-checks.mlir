// TEST: opt --lower-affine --insert-checks --canonicalize --cse --hoist-checks --canonicalize --cse
// Tiles and a remainder are within bounds whatever the size, so nothing is left to test.
func.func @proved(%a: memref<?xf32>, %table: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c8 {
    %count = affine.min affine_map<(i)[n] -> (8, n - i)>(%i)[%n]
    scf.for %j = %c0 to %count step %c1 {
      %k = arith.addi %i, %j : index
      %slot = arith.remui %k, %c8 : index
      %x = memref.load %table[%slot] : memref<8xf32>
      memref.store %x, %a[%k] : memref<?xf32>
    }
  }
  return
}
//> module {
//>   func.func @proved(%arg0: memref<?xf32>, %arg1: memref<8xf32>) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %c8 = arith.constant 8 : index
//>     %dim = memref.dim %arg0, %c0 : memref<?xf32>
//>     scf.for %arg2 = %c0 to %dim step %c8 {
//>       %0 = arith.subi %dim, %arg2 : index
//>       %1 = arith.minsi %0, %c8 : index
//>       scf.for %arg3 = %c0 to %1 step %c1 {
//>         %2 = arith.addi %arg2, %arg3 : index
//>         %3 = arith.remui %2, %c8 : index
//>         %4 = memref.load %arg1[%3] : memref<8xf32>
//>         memref.store %4, %arg0[%2] : memref<?xf32>
//>       }
//>     }
//>     return
//>   }
//> }

// -----
// One copy of the loop keeps only the check of the index that is loaded.
func.func @tested(%places: memref<?xindex>, %out: memref<16xindex>, %n: index) {
  affine.for %i = 0 to %n {
    %place = affine.load %places[%i] : memref<?xindex>
    memref.store %i, %out[%place] : memref<16xindex>
  }
  return
}
//> module {
//>   func.func @tested(%arg0: memref<?xindex>, %arg1: memref<16xindex>, %arg2: index) {
//>     %c144115188075855872_i64 = arith.constant 144115188075855872 : i64
//>     %c72057594037927936_i64 = arith.constant 72057594037927936 : i64
//>     %c0_i64 = arith.constant 0 : i64
//>     %c16 = arith.constant 16 : index
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     %dim = memref.dim %arg0, %c0 : memref<?xindex>
//>     %0 = arith.index_cast %arg2 : index to i64
//>     %1 = arith.addi %0, %c72057594037927936_i64 : i64
//>     %2 = arith.cmpi ult, %1, %c144115188075855872_i64 : i64
//>     %3 = arith.index_cast %dim : index to i64
//>     %4 = arith.addi %3, %c72057594037927936_i64 : i64
//>     %5 = arith.cmpi ult, %4, %c144115188075855872_i64 : i64
//>     %6 = arith.andi %2, %5 : i1
//>     %7 = arith.subi %3, %0 : i64
//>     %8 = arith.cmpi sge, %7, %c0_i64 : i64
//>     %9 = arith.andi %6, %8 : i1
//>     scf.if %9 {
//>       scf.for %arg3 = %c0 to %arg2 step %c1 {
//>         %10 = memref.load %arg0[%arg3] : memref<?xindex>
//>         %11 = arith.cmpi ult, %10, %c16 : index
//>         checked.require %11, "index {} is out of bounds for dimension {}, whose size is {}"[%10, %c0, %c16]
//>         memref.store %arg3, %arg1[%10] : memref<16xindex>
//>       }
//>     } else {
//>       scf.for %arg3 = %c0 to %arg2 step %c1 {
//>         %10 = arith.cmpi ult, %arg3, %dim : index
//>         checked.require %10, "index {} is out of bounds for dimension {}, whose size is {}"[%arg3, %c0, %dim]
//>         %11 = memref.load %arg0[%arg3] : memref<?xindex>
//>         %12 = arith.cmpi ult, %11, %c16 : index
//>         checked.require %12, "index {} is out of bounds for dimension {}, whose size is {}"[%11, %c0, %c16]
//>         memref.store %arg3, %arg1[%11] : memref<16xindex>
//>       }
//>     }
//>     return
//>   }
//> }

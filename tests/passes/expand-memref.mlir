// TEST: opt --expand-realloc=emit-deallocs=false

func.func @may_grow(%m: memref<?xf32>) -> memref<8xf32> {
  %0 = memref.realloc %m : memref<?xf32> to memref<8xf32>
  return %0 : memref<8xf32>
}
//> module {
//>   func.func @may_grow(%arg0: memref<?xf32>) -> memref<8xf32> {
//>     %c0 = arith.constant 0 : index
//>     %dim = memref.dim %arg0, %c0 : memref<?xf32>
//>     %c8 = arith.constant 8 : index
//>     %0 = arith.cmpi ult, %dim, %c8 : index
//>     %1 = scf.if %0 -> (memref<8xf32>) {
//>       %alloc = memref.alloc() : memref<8xf32>
//>       %subview = memref.subview %alloc[0] [%dim] [1] : memref<8xf32> to memref<?xf32, strided<[1]>>
//>       memref.copy %arg0, %subview : memref<?xf32> to memref<?xf32, strided<[1]>>
//>       scf.yield %alloc : memref<8xf32>
//>     } else {
//>       %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [8], strides: [1] : memref<?xf32> to memref<8xf32>
//>       scf.yield %reinterpret_cast : memref<8xf32>
//>     }
//>     return %1 : memref<8xf32>
//>   }
//> }

// -----

func.func @shrinks(%m: memref<8xf32>) -> memref<2xf32> {
  %0 = memref.realloc %m : memref<8xf32> to memref<2xf32>
  return %0 : memref<2xf32>
}
//> module {
//>   func.func @shrinks(%arg0: memref<8xf32>) -> memref<2xf32> {
//>     %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [2], strides: [1] : memref<8xf32> to memref<2xf32>
//>     return %reinterpret_cast : memref<2xf32>
//>   }
//> }

// -----
// TEST: opt --memref-expand

func.func @reshape(%m: memref<?xf32>, %shape: memref<2xi32>) -> memref<2x?xf32> {
  %0 = memref.reshape %m(%shape) : (memref<?xf32>, memref<2xi32>) -> memref<2x?xf32>
  return %0 : memref<2x?xf32>
}
//> module {
//>   func.func @reshape(%arg0: memref<?xf32>, %arg1: memref<2xi32>) -> memref<2x?xf32> {
//>     %c1 = arith.constant 1 : index
//>     %0 = memref.load %arg1[%c1] : memref<2xi32>
//>     %1 = arith.index_cast %0 : i32 to index
//>     %c1_0 = arith.constant 1 : index
//>     %2 = arith.muli %c1_0, %1 : index
//>     %c2 = arith.constant 2 : index
//>     %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [2, %1], strides: [%2, 1] : memref<?xf32> to memref<2x?xf32>
//>     return %reinterpret_cast : memref<2x?xf32>
//>   }
//> }

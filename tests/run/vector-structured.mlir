// TEST: run
// Lanes that are masked off or out of bounds touch nothing, even at addresses that do not exist.
func.func @main() {
  %c0 = arith.constant 0 : index
  %far = arith.constant 0x100000000000 : index
  %pad = arith.constant -1 : i32
  %m = memref.alloca() : memref<4xi32>
  %v = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %none = vector.create_mask %c0 : vector<4xi1>
  %all = vector.create_mask %far : vector<4xi1>
  %odd = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  %offsets = arith.constant dense<[0x100000000000, 3, -0x100000000000, 0]> : vector<4xindex>
  vector.maskedstore %m[%c0], %all, %v : memref<4xi32>, vector<4xi1>, vector<4xi32>
  vector.maskedstore %m[%far], %none, %v : memref<4xi32>, vector<4xi1>, vector<4xi32>
  vector.transfer_write %v, %m[%far] : vector<4xi32>, memref<4xi32>
  %0 = vector.transfer_read %m[%far], %pad : memref<4xi32>, vector<2xi32>
  vector.print %0 : vector<2xi32>
  %1 = vector.gather %m[%c0] [%offsets], %odd, %v : memref<4xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %1 : vector<4xi32>
  vector.scatter %m[%c0] [%offsets], %odd, %v : memref<4xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32>
  %2 = vector.expandload %m[%c0], %odd, %v : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %2 : vector<4xi32>
  vector.compressstore %m[%c0], %odd, %v : memref<4xi32>, vector<4xi1>, vector<4xi32>
  %3 = vector.mask %odd, %v { vector.transfer_read %m[%c0], %pad : memref<4xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  vector.print %3 : vector<4xi32>
  return
}
//> ( -1, -1 )
//> ( 1, 4, 3, 1 )
//> ( 1, 4, 3, 2 )
//> ( 1, 4, 3, 2 )

// -----
// Strided memrefs, several rows, padded rows, single bits and vectors of no dimension.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<2x3xi32>
  %v = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %cast = vector.type_cast %m : memref<2x3xi32> to memref<vector<2x3xi32>>
  memref.store %v, %cast[] : memref<vector<2x3xi32>>
  %corner = vector.constant_mask [2, 1] : vector<2x2xi1>
  %zeros = arith.constant dense<0> : vector<2x2xi32>
  %0 = vector.maskedload %m[%c0, %c1], %corner, %zeros : memref<2x3xi32>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  vector.print %0 : vector<2x2xi32>
  %column = memref.subview %m[0, 2] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 2>>
  %offsets = arith.constant dense<[[1, 9], [0, 9]]> : vector<2x2xi8>
  %1 = vector.gather %column[%c0] [%offsets], %corner, %zeros : memref<2xi32, strided<[3], offset: 2>>, vector<2x2xi8>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  vector.print %1 : vector<2x2xi32>
  %pad = arith.constant 0 : i32
  %2 = vector.transfer_read %m[%c1, %c1], %pad : memref<2x3xi32>, vector<i32>
  vector.transfer_write %2, %m[%c0, %c0] : vector<i32>, memref<2x3xi32>
  %3 = memref.load %cast[] : memref<vector<2x3xi32>>
  vector.print %3 : vector<2x3xi32>
  %bits = memref.alloca() : memref<3xi1>
  %pattern = arith.constant dense<[false, true, true, true]> : vector<4xi1>
  %false = arith.constant false
  vector.transfer_write %pattern, %bits[%c0] : vector<4xi1>, memref<3xi1>
  %4 = vector.transfer_read %bits[%c1], %false : memref<3xi1>, vector<4xi1>
  vector.print %4 : vector<4xi1>
  return
}
//> ( ( 2, 0 ), ( 5, 0 ) )
//> ( ( 6, 0 ), ( 3, 0 ) )
//> ( ( 5, 2, 3 ), ( 4, 5, 6 ) )
//> ( 1, 1, 0, 0 )

// -----
// A write to a tensor leaves the old one as it was.
func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %v = arith.constant dense<[7, 8, 9]> : vector<3xi32>
  %two = vector.constant_mask [2] : vector<3xi1>
  %offsets = arith.constant dense<[2, 0, 1]> : vector<3xi32>
  %u = vector.mask %two { vector.transfer_write %v, %t[%c0] : vector<3xi32>, tensor<3xi32> } : vector<3xi1> -> tensor<3xi32>
  %w = vector.scatter %u[%c0] [%offsets], %two, %v : tensor<3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> -> tensor<3xi32>
  %0 = vector.transfer_read %u[%c0], %pad : tensor<3xi32>, vector<3xi32>
  %1 = vector.transfer_read %w[%c0], %pad : tensor<3xi32>, vector<3xi32>
  %2 = vector.gather %t[%c0] [%offsets], %two, %v : tensor<3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %0 : vector<3xi32>
  vector.print %1 : vector<3xi32>
  vector.print %2 : vector<3xi32>
  return
}
//> ( 7, 8, 3 )
//> ( 8, 8, 7 )
//> ( 3, 1, 9 )

// -----
func.func @main() {
  %v = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %start = arith.constant dense<[10, 20]> : vector<2xi32>
  %0:2 = vector.scan <add>, %v, %start {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %0#0 : vector<2x3xi32>
  vector.print %0#1 : vector<2xi32>
  %1 = vector.interleave %v, %0#0 : vector<2x3xi32> -> vector<2x6xi32>
  %2:2 = vector.deinterleave %1 : vector<2x6xi32> -> vector<2x3xi32>
  vector.print %1 : vector<2x6xi32>
  vector.print %2#0 : vector<2x3xi32>
  %row = arith.constant dense<[-3.0, -2.0, 5.0]> : vector<3xf32>
  %two = vector.constant_mask [2] : vector<3xi1>
  %3 = vector.mask %two { vector.reduction <maximumf>, %row : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %3 : f32
  %4 = vector.mask %two { vector.outerproduct %row, %3, %row : vector<3xf32>, f32 } : vector<3xi1> -> vector<3xf32>
  vector.print %4 : vector<3xf32>
  %bytes = arith.constant dense<[-128, 100]> : vector<2xi8>
  %one = arith.constant 1 : i32
  %5 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %bytes, %bytes, %one : vector<2xi8>, vector<2xi8> into i32
  vector.print %5 : i32
  return
}
//> ( ( 10, 11, 13 ), ( 20, 24, 29 ) )
//> ( 13, 29 )
//> ( ( 1, 10, 2, 11, 3, 13 ), ( 4, 20, 5, 24, 6, 29 ) )
//> ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
//> -2
//> ( 3, 2, 5 )
//> 26385

// -----
// Scalable vectors run with a vscale of 1.
func.func @twice(%v: vector<[4]xindex>) -> vector<[4]xindex> {
  %two = arith.constant dense<2> : vector<[4]xindex>
  %0 = arith.muli %v, %two : vector<[4]xindex>
  return %0 : vector<[4]xindex>
}
func.func @main() {
  %vscale = vector.vscale
  vector.print %vscale : index
  %steps = vector.step : vector<[4]xindex>
  %0 = call @twice(%steps) : (vector<[4]xindex>) -> vector<[4]xindex>
  %1 = vector.scalable.extract %0[2] : vector<2xindex> from vector<[4]xindex>
  %2 = vector.scalable.insert %1, %steps[0] : vector<2xindex> into vector<[4]xindex>
  vector.print %2 : vector<[4]xindex>
  return
}
//> 1
//> ( 4, 6, 2, 3 )

// -----
func.func @main() {
  %steps = vector.step : vector<[4]xindex>
  %0 = vector.scalable.extract %steps[4] : vector<4xindex> from vector<[4]xindex>  // error: with a vscale of 1 its vector has 4
  vector.print %0 : vector<4xindex>
  return
}

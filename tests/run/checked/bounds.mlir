// TEST: run --checked
// The iterations before the bad one still run.
func.func @fill(%row: memref<?xi32>, %count: index) {
  affine.for %i = 0 to %count {
    %value = arith.index_cast %i : index to i32
    affine.store %value, %row[%i + 1] : memref<?xi32> // error: index 3 is out of bounds for dimension 0, whose size is 3
    vector.print %value : i32
  }
  return
}
func.func @main() {
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %row = memref.alloca(%three) : memref<?xi32>
  call @fill(%row, %two) : (memref<?xi32>, index) -> ()
  call @fill(%row, %three) : (memref<?xi32>, index) -> ()
  return
}
//> 0
//> 1
//> 0
//> 1

// -----
// TEST: run --checked --backend=cranelift
// On a worker thread, in a tile that is one too wide.
func.func @main() {
  %grid = memref.alloc() : memref<1000x1000xf32>
  %one = arith.constant 1.0 : f32
  scf.forall (%i, %j) = (0, 0) to (1000, 1000) step (1, 64) {
    %width = affine.min affine_map<(j) -> (64, 1001 - j)>(%j)
    %tile = memref.subview %grid[%i, %j] [1, %width] [1, 1] // error: offset 960, size 41 and stride 1 is out of bounds for dimension 1, whose size is 1000
        : memref<1000x1000xf32> to memref<?xf32, strided<[1], offset: ?>>
    linalg.fill ins(%one : f32) outs(%tile : memref<?xf32, strided<[1], offset: ?>>)
  }
  return
}

// -----
// An index that is computed in 8 bits wraps before the loop ends.
func.func @main() {
  %table = memref.alloca() : memref<200xi8>
  affine.for %i = 0 to 150 {
    %narrow = arith.index_cast %i : index to i8
    %place = arith.index_cast %narrow : i8 to index
    memref.store %narrow, %table[%place] : memref<200xi8> // error: index -128 is out of bounds
  }
  return
}

// -----
func.func @main() -> f32 {
  %places = arith.constant dense<[0, 1, 7]> : tensor<3xindex>
  %values = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %empty = tensor.empty() : tensor<3xf32>
  %picked = linalg.map ins(%places : tensor<3xindex>) outs(%empty : tensor<3xf32>) (%place: index, %old: f32) {
    %value = tensor.extract %values[%place] : tensor<2xf32> // error: index 7 is out of bounds for dimension 0, whose size is 2
    linalg.yield %value : f32
  }
  %first = arith.constant 0 : index
  %result = tensor.extract %picked[%first] : tensor<3xf32>
  return %result : f32
}

// -----
// Only the lanes that are used count.
func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %ones = arith.constant dense<1> : vector<4xi32>
  %zero = arith.constant 0 : i32
  %row = memref.alloca() : memref<5xi32>
  %mask = vector.constant_mask [3] : vector<4xi1>
  vector.maskedstore %row[%c2], %mask, %ones : memref<5xi32>, vector<4xi1>, vector<4xi32>
  %padded = vector.transfer_read %row[%c3], %zero : memref<5xi32>, vector<4xi32>
  vector.print %padded : vector<4xi32>
  vector.transfer_write %ones, %row[%c3], %mask {in_bounds = [true]} : vector<4xi32>, memref<5xi32> // error: indices 3 to 5 are out of bounds for dimension 0, whose size is 5
  return
}
//> ( 1, 1, 0, 0 )

// -----
func.func @main() {
  %ones = arith.constant dense<1> : vector<4xi32>
  %grid = memref.alloca() : memref<2x5xi32>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 5 step 4 {
      affine.vector_store %ones, %grid[%i, %j] : memref<2x5xi32>, vector<4xi32> // error: elements 9 to 12 are out of bounds for an array of 10
    }
  }
  return
}

// -----
func.func @main() {
  %c1 = arith.constant 1 : index
  %places = arith.constant dense<[0, -2, 99]> : vector<3xi32>
  %mask = vector.constant_mask [2] : vector<3xi1>
  %row = memref.alloca() : memref<5xi32>
  vector.scatter %row[%c1] [%places], %mask, %places : memref<5xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> // error: indices -1 to 1 are out of bounds
  return
}

// -----
func.func @main() {
  %shift = arith.constant 8 : index
  %bytes = memref.alloca() : memref<20xi8>
  %view = memref.view %bytes[%shift][] : memref<20xi8> to memref<4xf32> // error: a view of 16 bytes from byte 8 is out of bounds for a buffer of 20 bytes
  return
}

// -----

// The loop runs on threads, and the last part meets its bad key sooner. The first one is still the one reported.
func.func @look_up(%keys: memref<?xindex>, %table: memref<?xi32>, %found: memref<?xi32>) attributes {no_inline} {
  affine.for %i = 0 to 400000 {
    %key = affine.load %keys[%i] : memref<?xindex>
    %entry = memref.load %table[%key] : memref<?xi32>  // error: index 7 is out of bounds for dimension 0, whose size is 4
    affine.store %entry, %found[%i] : memref<?xi32>
  }
  return
}
func.func @main() {
  %c4 = arith.constant 4 : index
  %n = arith.constant 400000 : index
  %keys = memref.alloc(%n) : memref<?xindex>
  %table = memref.alloc(%c4) : memref<?xi32>
  %found = memref.alloc(%n) : memref<?xi32>
  affine.for %i = 0 to 400000 {
    %is_bad = affine.apply affine_map<(i) -> (i floordiv 199999)>(%i)
    %beyond = affine.apply affine_map<(i) -> (i - 199992)>(%i)
    %key = arith.muli %is_bad, %beyond : index
    affine.store %key, %keys[%i] : memref<?xindex>
  }
  call @look_up(%keys, %table, %found) : (memref<?xindex>, memref<?xi32>, memref<?xi32>) -> ()
  return
}

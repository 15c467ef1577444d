// TEST: run
// Softmax along each dimension, on a tensor and in place in a memref. Large inputs do not overflow.
func.func @show(%m: memref<2x2xf32>) {
  %c0 = arith.constant 0 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32> into memref<4xf32>
  %all = vector.load %flat[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %all : vector<4xf32>
  return
}

func.func @main() {
  %x = arith.constant dense<[[1000.0, 1001.0], [1000.0, 999.0]]> : tensor<2x2xf32>
  %empty = tensor.empty() : tensor<2x2xf32>
  %y = linalg.softmax dimension(1) ins(%x : tensor<2x2xf32>) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %rows = bufferization.to_buffer %y read_only : tensor<2x2xf32> to memref<2x2xf32>
  call @show(%rows) : (memref<2x2xf32>) -> ()
//> ( 0.268941, 0.731059, 0.731059, 0.268941 )

  %columns = memref.alloca() : memref<2x2xf32>
  bufferization.materialize_in_destination %x in writable %columns : (tensor<2x2xf32>, memref<2x2xf32>) -> ()
  %view = memref.cast %columns : memref<2x2xf32> to memref<?x?xf32>
  linalg.softmax dimension(0) ins(%view : memref<?x?xf32>) outs(%view : memref<?x?xf32>)
  call @show(%columns) : (memref<2x2xf32>) -> ()
//> ( 0.5, 0.880797, 0.5, 0.119203 )
  return
}

// -----
// Tiles of 2 rows and 2 columns, column by column both within and between the tiles, with padding; and back.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : tensor<3x3xi32>
  %tiles = tensor.empty(%c2) : tensor<2x2x?x2xi32>
  %packed = linalg.pack %x padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [%c2, 2] into %tiles : tensor<3x3xi32> -> tensor<2x2x?x2xi32>
  %flat = tensor.collapse_shape %packed [[0, 1, 2, 3]] : tensor<2x2x?x2xi32> into tensor<?xi32>
  %m = bufferization.to_buffer %flat read_only : tensor<?xi32> to memref<?xi32>
  %v = vector.load %m[%c0] : memref<?xi32>, vector<16xi32>
  vector.print %v : vector<16xi32>
//> ( 1, 4, 2, 5, 7, -1, 8, -1, 3, 6, -1, -1, 9, -1, -1, -1 )

  %plain = tensor.empty() : tensor<3x4xi32>
  %back = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [%c2, 2] into %plain : tensor<2x2x?x2xi32> -> tensor<3x4xi32>
  %row = tensor.collapse_shape %back [[0, 1]] : tensor<3x4xi32> into tensor<12xi32>
  %n = bufferization.to_buffer %row read_only : tensor<12xi32> to memref<12xi32>
  %w = vector.load %n[%c0] : memref<12xi32>, vector<12xi32>
  vector.print %w : vector<12xi32>
//> ( 1, 2, 3, -1, 4, 5, 6, -1, 7, 8, 9, -1 )
  return
}

// -----
// A loop that is called parallel but writes one element keeps its order, as does an op that reads what it writes.
func.func @run(%m: memref<?x?xi64>, %hash: memref<i64>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%m : memref<?x?xi64>) {
  ^bb0(%out: i64):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> (i * 1000 + j)>(%i, %j)
    %x = arith.index_cast %n : index to i64
    linalg.yield %x : i64
  }
  linalg.transpose ins(%m : memref<?x?xi64>) outs(%m : memref<?x?xi64>) permutation = [1, 0]
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>], iterator_types = ["parallel", "parallel"]} ins(%m : memref<?x?xi64>) outs(%hash : memref<i64>) {
  ^bb0(%in: i64, %out: i64):
    %prime = arith.constant 31 : i64
    %scaled = arith.muli %out, %prime : i64
    %next = arith.addi %scaled, %in : i64
    linalg.yield %next : i64
  }
  return
}

func.func @main() {
  %size = arith.constant 300 : index
  %zero = arith.constant 0 : i64
  %m = memref.alloc(%size, %size) : memref<?x?xi64>
  %hash = memref.alloca() : memref<i64>
  memref.store %zero, %hash[] : memref<i64>
  call @run(%m, %hash) : (memref<?x?xi64>, memref<i64>) -> ()
  %answer = memref.load %hash[] : memref<i64>
  vector.print %answer : i64
//> 1188811203148536100
  memref.dealloc %m : memref<?x?xi64>
  return
}

// TEST: run --upgrade
// MLIR 13's `std`, tensors, linalg and vectors.
func private @print_i64(i64)
func private @print_newline()

func @classify(%x: i32) -> i32 {
  %c7 = constant 7 : i32
  switch %x : i32, [
    default: ^other(%x : i32),
    1: ^other(%c7 : i32)
  ]
^other(%y: i32):
  %c2 = constant 2 : i32
  %up = ceildivi_signed %y, %c2 : i32
  %is_positive = cmpi sgt, %up, %c2 : i32
  assert %is_positive, "too small"
  return %up : i32
}

func @main() {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %c6 = constant 6 : index
  %one = constant 1 : i32
  %two = constant 2.0 : f32
  %zero = constant 0.0 : f32
  %class = call @classify(%one) : (i32) -> i32
  %wide = sexti %class : i32 to i64
  call @print_i64(%wide) : (i64) -> ()
  call @print_newline() : () -> ()

  %empty = linalg.init_tensor [%c6] : tensor<?xf32>
  %twos = linalg.fill(%two, %empty) : f32, tensor<?xf32> -> tensor<?xf32>
  %padded = linalg.pad_tensor %twos low[1] high[2] {
  ^bb0(%i: index):
    linalg.yield %zero : f32
  } : tensor<?xf32> to tensor<?xf32>
  %square = linalg.tensor_expand_shape %padded [[0, 1]] : tensor<?xf32> into tensor<?x3xf32>
  %rows = tensor.dim %square, %c0 : tensor<?x3xf32>
  %rank = rank %square : tensor<?x3xf32>
  vector.print %rows : index
  vector.print %rank : index
  %out = memref.alloc(%rows) : memref<?x3xf32>
  memref.tensor_store %square, %out : memref<?x3xf32>
  %again = memref.tensor_load %out : memref<?x3xf32>
  %buffer = memref.buffer_cast %again : memref<?x3xf32>
  %lanes = constant dense<[[0.0, 2.0, 2.0], [2.0, 2.0, 2.0], [2.0, 0.0, 0.0]]> : vector<3x3xf32>
  %top = vector.load %buffer[%c0, %c0] : memref<?x3xf32>, vector<3xf32>
  %rest = constant dense<[4.0, 4.0, 0.0]> : vector<3xf32>
  %sums = addf %top, %rest : vector<3xf32>
  vector.print %sums : vector<3xf32>
  %row = vector.extract %lanes[2] : vector<3x3xf32>
  %fused = fmaf %row, %sums, %sums : vector<3xf32>
  %changed = vector.insertelement %two, %fused[%one : i32] : vector<3xf32>
  %most = vector.reduction "max", %changed : vector<3xf32> into f32
  %second = vector.extractelement %changed[%one : i32] : vector<3xf32>
  vector.print %most : f32
  vector.print %second : f32
  %flat = vector.shuffle %sums, %row [0, 1, 2, 3, 4, 5] : vector<3xf32>, vector<3xf32>
  %turned = vector.flat_transpose %flat {rows = 3 : i32, columns = 2 : i32} : vector<6xf32> -> vector<6xf32>
  vector.print %turned : vector<6xf32>
  %product = vector.matrix_multiply %sums, %row {lhs_rows = 1 : i32, lhs_columns = 3 : i32, rhs_columns = 1 : i32} : (vector<3xf32>, vector<3xf32>) -> vector<1xf32>
  vector.print %product : vector<1xf32>
  %old = atomic_rmw maxf %two, %out[%c0, %c0] : (f32, memref<?x3xf32>) -> f32
  %new = memref.load %out[%c0, %c0] : memref<?x3xf32>
  vector.print %new : f32
  return
}
//> 4
//> 3
//> 2
//> ( 4, 6, 2 )
//> 12
//> 2
//> ( 4, 2, 6, 0, 2, 0 )
//> ( 8 )
//> 2

// TEST: opt --canonicalize

// Constant sizes travel through slices, padding and joins.
func.func @sizes(%t: tensor<9x9xi8>, %x: i8) -> tensor<?x?xi8> {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %any = tensor.cast %t : tensor<9x9xi8> to tensor<?x?xi8>
  %part = tensor.extract_slice %any[%c2, 0] [%c2, %c2] [1, 1] : tensor<?x?xi8> to tensor<?x?xi8>
  %once = tensor.pad %part low[0, %c2] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } : tensor<?x?xi8> to tensor<?x?xi8>
  %twice = tensor.pad %once low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } : tensor<?x?xi8> to tensor<?x?xi8>
  %whole = tensor.splat %x[%c5, %c5] : tensor<?x?xi8>
  %r = tensor.insert_slice %twice into %whole[1, 0] [%c2, %c5] [1, 1] : tensor<?x?xi8> into tensor<?x?xi8>
  return %r : tensor<?x?xi8>
}
//> module {
//>   func.func @sizes(%arg0: tensor<9x9xi8>, %arg1: i8) -> tensor<?x?xi8> {
//>     %extracted_slice = tensor.extract_slice %arg0[2, 0] [2, 2] [1, 1] : tensor<9x9xi8> to tensor<2x2xi8>
//>     %padded = tensor.pad %extracted_slice low[0, 2] high[0, 1] {
//>     ^bb0(%arg2: index, %arg3: index):
//>       tensor.yield %arg1 : i8
//>     } : tensor<2x2xi8> to tensor<2x5xi8>
//>     %splat = tensor.splat %arg1 : tensor<5x5xi8>
//>     %inserted_slice = tensor.insert_slice %padded into %splat[1, 0] [2, 5] [1, 1] : tensor<2x5xi8> into tensor<5x5xi8>
//>     %cast = tensor.cast %inserted_slice : tensor<5x5xi8> to tensor<?x?xi8>
//>     return %cast : tensor<?x?xi8>
//>   }
//> }

// -----
func.func @reshapes(%t: tensor<2x3x4xi8>) -> tensor<6x4xi8> {
  %flat = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x4xi8> into tensor<24xi8>
  %r = tensor.expand_shape %flat [[0, 1]] output_shape [6, 4] : tensor<24xi8> into tensor<6x4xi8>
  return %r : tensor<6x4xi8>
}
//> module {
//>   func.func @reshapes(%arg0: tensor<2x3x4xi8>) -> tensor<6x4xi8> {
//>     %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x3x4xi8> into tensor<6x4xi8>
//>     return %collapsed : tensor<6x4xi8>
//>   }
//> }

// -----
func.func @elements(%n: index, %k: index) -> (index, index, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %squares = tensor.generate %n {
  ^bb0(%i: index):
    %square = arith.muli %i, %i : index
    tensor.yield %square : index
  } : tensor<?xindex>
  %element = tensor.extract %squares[%k] : tensor<?xindex>
  %changed = tensor.insert %k into %squares[%c0] : tensor<?xindex>
  %size = tensor.dim %changed, %c0 : tensor<?xindex>
  %table = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %three = tensor.extract %table[%c1, %c0] : tensor<2x2xi8>
  return %element, %size, %three : index, index, i8
}
//> module {
//>   func.func @elements(%arg0: index, %arg1: index) -> (index, index, i8) {
//>     %c3_i8 = arith.constant 3 : i8
//>     %0 = arith.muli %arg1, %arg1 : index
//>     return %0, %arg0, %c3_i8 : index, index, i8
//>   }
//> }

// -----
// The middle cast says something that the others do not.
func.func @casts(%t: tensor<?x?xi8>) -> (tensor<?x?xi8>, tensor<*xi8>) {
  %rows = tensor.cast %t : tensor<?x?xi8> to tensor<4x?xi8>
  %back = tensor.cast %rows : tensor<4x?xi8> to tensor<?x?xi8>
  %any = tensor.cast %back : tensor<?x?xi8> to tensor<*xi8>
  return %back, %any : tensor<?x?xi8>, tensor<*xi8>
}
//> module {
//>   func.func @casts(%arg0: tensor<?x?xi8>) -> (tensor<?x?xi8>, tensor<*xi8>) {
//>     %cast = tensor.cast %arg0 : tensor<?x?xi8> to tensor<4x?xi8>
//>     %cast_0 = tensor.cast %cast : tensor<4x?xi8> to tensor<?x?xi8>
//>     %cast_1 = tensor.cast %cast : tensor<4x?xi8> to tensor<*xi8>
//>     return %cast_0, %cast_1 : tensor<?x?xi8>, tensor<*xi8>
//>   }
//> }

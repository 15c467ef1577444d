// TEST: run

func.func @show(%t: tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %x = tensor.extract %t[%i] : tensor<?xi32>
    vector.print %x : i32 punctuation <comma>
  }
  vector.print %n : index
  return
}

func.func @show2(%t: tensor<?x?xi32>) {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  call @show(%flat) : (tensor<?xi32>) -> ()
  return
}

func.func @poke(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %new = tensor.insert %nine into %t[%c0] : tensor<?xi32>
  return %new : tensor<?xi32>
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %seven = arith.constant 7 : i32
  %grid = tensor.generate %c2, %c3 {
  ^bb0(%i: index, %j: index):
    %row = arith.muli %i, %c3 : index
    %at = arith.addi %row, %j : index
    %x = arith.index_cast %at : index to i32
    tensor.yield %x : i32
  } : tensor<?x?xi32>
  call @show2(%grid) : (tensor<?x?xi32>) -> ()

  %right = tensor.extract_slice %grid[0, 1] [%c2, %c2] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
  call @show2(%right) : (tensor<?x?xi32>) -> ()

  %padded = tensor.pad %right low[0, %c1] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %seven : i32
  } : tensor<?x?xi32> to tensor<?x?xi32>
  call @show2(%padded) : (tensor<?x?xi32>) -> ()

  %joined = tensor.concat dim(1) %right, %grid : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  call @show2(%joined) : (tensor<?x?xi32>) -> ()

  %shifted = tensor.insert_slice %right into %grid[0, 0] [%c2, %c2] [1, 1] : tensor<?x?xi32> into tensor<?x?xi32>
  call @show2(%shifted) : (tensor<?x?xi32>) -> ()

  %fixed = arith.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %places = tensor.cast %fixed : tensor<2x1xi32> to tensor<?x1xi32>
  %columns = tensor.gather %grid[%places] gather_dims([1]) : (tensor<?x?xi32>, tensor<?x1xi32>) -> tensor<?x?xi32>
  call @show2(%columns) : (tensor<?x?xi32>) -> ()

  %scattered = tensor.scatter %right into %grid[%places] scatter_dims([1]) unique
    : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x1xi32>) -> tensor<?x?xi32>
  call @show2(%scattered) : (tensor<?x?xi32>) -> ()

  %c4 = arith.constant 4 : index
  %shape = tensor.from_elements %c4 : tensor<1xindex>
  %line = tensor.reshape %right(%shape) : (tensor<?x?xi32>, tensor<1xindex>) -> tensor<?xi32>
  %callee = func.constant @poke : (tensor<?xi32>) -> tensor<?xi32>
  %poked = func.call_indirect %callee(%line) : (tensor<?xi32>) -> tensor<?xi32>
  call @show(%poked) : (tensor<?xi32>) -> ()
  call @show(%line) : (tensor<?xi32>) -> ()

  %one = arith.constant 1.0 : f32
  %ones = tensor.splat %one[%c2] : tensor<?xf32>
  %bits = tensor.bitcast %ones : tensor<?xf32> to tensor<?xi32>
  call @show(%bits) : (tensor<?xi32>) -> ()
  return
}
//> 0, 1, 2, 3, 4, 5, 6
//> 1, 2, 4, 5, 4
//> 7, 1, 2, 7, 4, 5, 7, 7, 7, 9
//> 1, 2, 0, 1, 2, 4, 5, 3, 4, 5, 10
//> 1, 2, 2, 4, 5, 5, 6
//> 2, 5, 0, 3, 4
//> 4, 1, 1, 5, 4, 2, 6
//> 9, 2, 4, 5, 4
//> 1, 2, 4, 5, 4
//> 1065353216, 1065353216, 2

// -----
// A tensor keeps its elements when its memref changes, and one of unknown rank can be copied.
func.func @poke(%any: tensor<*xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %t = tensor.cast %any : tensor<*xi32> to tensor<2xi32>
  %old = tensor.extract %t[%c0] : tensor<2xi32>
  %new = tensor.insert %nine into %t[%c0] : tensor<2xi32>
  return %old : i32
}

func.func @twice(%any: tensor<*xi32>) {
  %first = call @poke(%any) : (tensor<*xi32>) -> i32
  %second = call @poke(%any) : (tensor<*xi32>) -> i32
  vector.print %first : i32
  vector.print %second : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %five = arith.constant 5 : i32
  %start = arith.constant dense<[3, 4]> : tensor<2xi32>
  %m = memref.alloca() : memref<2xi32>
  bufferization.materialize_in_destination %start in writable %m : (tensor<2xi32>, memref<2xi32>) -> ()
  %t = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  memref.store %five, %m[%c0] : memref<2xi32>
  %any = tensor.cast %t : tensor<2xi32> to tensor<*xi32>
  call @twice(%any) : (tensor<*xi32>) -> ()
  return
}
//> 3
//> 3

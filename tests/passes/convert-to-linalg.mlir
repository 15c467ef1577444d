// TEST: opt --linalg-generalize-named-ops
func.func @named(%a: tensor<4x?xi8>, %x: tensor<?xi8>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.matvec ins(%a, %x : tensor<4x?xi8>, tensor<?xi8>) outs(%y : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----
// TEST: opt --convert-elementwise-to-linalg
func.func @elementwise(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: i1) -> (tensor<?xi1>, tensor<?xf32>) {
  %0 = arith.cmpf olt, %a, %b : tensor<?xf32>
  %1 = arith.select %c, %a, %b : tensor<?xf32>
  return %0, %1 : tensor<?xi1>, tensor<?xf32>
}

// -----
// TEST: opt --convert-tensor-to-linalg
func.func @pad(%t: tensor<?xindex>, %n: index) -> (tensor<?xindex>, tensor<?xindex>) {
  %0 = tensor.pad %t low[2] high[%n] {
  ^bb0(%i: index):
    tensor.yield %n : index
  } : tensor<?xindex> to tensor<?xindex>
  %1 = tensor.pad %t low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex> to tensor<?xindex>
  return %0, %1 : tensor<?xindex>, tensor<?xindex>
}

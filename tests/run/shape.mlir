// TEST: run
func.func @show(%shape: tensor<?xindex>) {
  %zero = arith.constant 0 : index
  %ten = arith.constant 10 : index
  %digits = shape.reduce(%shape, %zero) : tensor<?xindex> -> index {
  ^bb0(%i: index, %extent: index, %so_far: index):
    %shifted = shape.mul %so_far, %ten : index, index -> index
    %next = shape.add %shifted, %extent : index, index -> index
    shape.yield %next : index
  }
  vector.print %digits : index
  return
}
func.func @combine(%x: tensor<?x1x?xf32>, %y: tensor<?x?xf32>) {
  %a = shape.shape_of %x : tensor<?x1x?xf32> -> tensor<?xindex>
  %b = shape.shape_of %y : tensor<?x?xf32> -> tensor<?xindex>
  %fits = shape.cstr_broadcastable %a, %b : tensor<?xindex>, tensor<?xindex>
  %both = shape.assuming %fits -> (tensor<?xindex>) {
    %0 = shape.broadcast %a, %b : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
    shape.assuming_yield %0 : tensor<?xindex>
  }
  call @show(%both) : (tensor<?xindex>) -> ()
  %count = shape.num_elements %both : tensor<?xindex> -> index
  vector.print %count : index
  %last = arith.constant -1 : index
  %head, %tail = "shape.split_at"(%both, %last) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  %rotated = shape.concat %tail, %head : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  call @show(%rotated) : (tensor<?xindex>) -> ()
  %same = shape.shape_eq %both, %rotated : tensor<?xindex>, tensor<?xindex>
  vector.print %same : i1
  return
}
func.func @main() {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %seven = arith.constant 7 : index
  %x = tensor.empty(%four, %seven) : tensor<?x1x?xf32>
  %y = tensor.empty(%four, %one) : tensor<?x?xf32>
  call @combine(%x, %y) : (tensor<?x1x?xf32>, tensor<?x?xf32>) -> ()
  return
}
//> 447
//> 112
//> 744
//> 0

// -----
func.func @check(%a: tensor<2xindex>, %b: tensor<1xindex>) {
  %fits = shape.cstr_broadcastable %a, %b : tensor<2xindex>, tensor<1xindex> // error: required broadcastable shapes
  return
}
func.func @main() {
  %a = shape.const_shape [2, 3] : tensor<2xindex>
  %b = shape.const_shape [2] : tensor<1xindex>
  call @check(%a, %b) : (tensor<2xindex>, tensor<1xindex>) -> ()
  return
}

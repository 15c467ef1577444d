// TEST: opt --linalg-generalize-named-ops
func.func @named(%a: tensor<4x?xi8>, %x: tensor<?xi8>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.matvec ins(%a, %x : tensor<4x?xi8>, tensor<?xi8>) outs(%y : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
//> #map = affine_map<(d0, d1) -> (d0, d1)>
//> #map1 = affine_map<(d0, d1) -> (d1)>
//> #map2 = affine_map<(d0, d1) -> (d0)>
//> module {
//>   func.func @named(%arg0: tensor<4x?xi8>, %arg1: tensor<?xi8>, %arg2: tensor<4xf32>) -> tensor<4xf32> {
//>     %0 = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%arg0, %arg1 : tensor<4x?xi8>, tensor<?xi8>) outs(%arg2 : tensor<4xf32>) {
//>     ^bb0(%in: i8, %in_0: i8, %out: f32):
//>       %1 = arith.sitofp %in : i8 to f32
//>       %2 = arith.sitofp %in_0 : i8 to f32
//>       %3 = arith.mulf %1, %2 : f32
//>       %4 = arith.addf %out, %3 : f32
//>       linalg.yield %4 : f32
//>     } -> tensor<4xf32>
//>     return %0 : tensor<4xf32>
//>   }
//> }

// -----
// TEST: opt --convert-elementwise-to-linalg
func.func @elementwise(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: i1) -> (tensor<?xi1>, tensor<?xf32>) {
  %0 = arith.cmpf olt, %a, %b : tensor<?xf32>
  %1 = arith.select %c, %a, %b : tensor<?xf32>
  return %0, %1 : tensor<?xi1>, tensor<?xf32>
}
//> #map = affine_map<(d0) -> (d0)>
//> #map1 = affine_map<(d0) -> ()>
//> module {
//>   func.func @elementwise(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: i1) -> (tensor<?xi1>, tensor<?xf32>) {
//>     %c0 = arith.constant 0 : index
//>     %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
//>     %0 = tensor.empty(%dim) : tensor<?xi1>
//>     %1 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel"]} ins(%arg0, %arg1 : tensor<?xf32>, tensor<?xf32>) outs(%0 : tensor<?xi1>) {
//>     ^bb0(%in: f32, %in_0: f32, %out: i1):
//>       %3 = arith.cmpf olt, %in, %in_0 : f32
//>       linalg.yield %3 : i1
//>     } -> tensor<?xi1>
//>     %2 = linalg.generic {indexing_maps = [#map1, #map, #map, #map], iterator_types = ["parallel"]} ins(%arg2, %arg0, %arg1 : i1, tensor<?xf32>, tensor<?xf32>) outs(%arg0 : tensor<?xf32>) {
//>     ^bb0(%in: i1, %in_0: f32, %in_1: f32, %out: f32):
//>       %3 = arith.select %in, %in_0, %in_1 : f32
//>       linalg.yield %3 : f32
//>     } -> tensor<?xf32>
//>     return %1, %2 : tensor<?xi1>, tensor<?xf32>
//>   }
//> }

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
//> module {
//>   func.func @pad(%arg0: tensor<?xindex>, %arg1: index) -> (tensor<?xindex>, tensor<?xindex>) {
//>     %c0 = arith.constant 0 : index
//>     %dim = tensor.dim %arg0, %c0 : tensor<?xindex>
//>     %c2 = arith.constant 2 : index
//>     %0 = arith.addi %dim, %c2 : index
//>     %1 = arith.addi %0, %arg1 : index
//>     %2 = tensor.empty(%1) : tensor<?xindex>
//>     %3 = linalg.fill ins(%arg1 : index) outs(%2 : tensor<?xindex>) -> tensor<?xindex>
//>     %c0_0 = arith.constant 0 : index
//>     %dim_1 = tensor.dim %arg0, %c0_0 : tensor<?xindex>
//>     %inserted_slice = tensor.insert_slice %arg0 into %3[2] [%dim_1] [1] : tensor<?xindex> into tensor<?xindex>
//>     %c0_2 = arith.constant 0 : index
//>     %dim_3 = tensor.dim %arg0, %c0_2 : tensor<?xindex>
//>     %c1 = arith.constant 1 : index
//>     %4 = arith.addi %dim_3, %c1 : index
//>     %generated = tensor.generate %4 {
//>     ^bb0(%arg2: index):
//>       tensor.yield %arg2 : index
//>     } : tensor<?xindex>
//>     %c0_4 = arith.constant 0 : index
//>     %dim_5 = tensor.dim %arg0, %c0_4 : tensor<?xindex>
//>     %inserted_slice_6 = tensor.insert_slice %arg0 into %generated[0] [%dim_5] [1] : tensor<?xindex> into tensor<?xindex>
//>     return %inserted_slice, %inserted_slice_6 : tensor<?xindex>, tensor<?xindex>
//>   }
//> }

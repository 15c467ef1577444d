// TEST: opt --convert-linalg-to-std
func.func @names(%x: f32, %a: memref<?x4xf32>, %v: memref<4xf32, 1>) {
  linalg.fill ins(%x : f32) outs(%a : memref<?x4xf32>)
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], library_call = "mine"} outs(%v : memref<4xf32, 1>) {
  ^bb0(%out: f32):
    linalg.yield %out : f32
  }
  linalg.exp ins(%v : memref<4xf32, 1>) outs(%v : memref<4xf32, 1>)
  return
}

// -----
func.func @unnamed(%m: memref<4x4xf32>) {
  linalg.transpose ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>) permutation = [1, 0] // error: has no library function
  return
}

// -----
func.func private @linalg_fill_f32_viewf32(i32)
func.func @clash(%x: f32, %m: memref<f32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<f32>) // error: cannot call '@linalg_fill_f32_viewf32'
  return
}

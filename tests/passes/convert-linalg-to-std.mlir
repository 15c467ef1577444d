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
//> module {
//>   func.func private @linalg_fill_f32_viewsx4xf32(f32, memref<?x4xf32, strided<[?, ?], offset: ?>>) attributes {llvm.emit_c_interface}
//>   func.func private @mine(memref<4xf32, strided<[?], offset: ?>, 1>) attributes {llvm.emit_c_interface}
//>   func.func private @linalg_exp_view4xf32as1_view4xf32as1(memref<4xf32, strided<[?], offset: ?>, 1>, memref<4xf32, strided<[?], offset: ?>, 1>) attributes {llvm.emit_c_interface}
//>   func.func @names(%arg0: f32, %arg1: memref<?x4xf32>, %arg2: memref<4xf32, 1>) {
//>     %cast = memref.cast %arg1 : memref<?x4xf32> to memref<?x4xf32, strided<[?, ?], offset: ?>>
//>     call @linalg_fill_f32_viewsx4xf32(%arg0, %cast) : (f32, memref<?x4xf32, strided<[?, ?], offset: ?>>) -> ()
//>     %cast_0 = memref.cast %arg2 : memref<4xf32, 1> to memref<4xf32, strided<[?], offset: ?>, 1>
//>     call @mine(%cast_0) : (memref<4xf32, strided<[?], offset: ?>, 1>) -> ()
//>     %cast_1 = memref.cast %arg2 : memref<4xf32, 1> to memref<4xf32, strided<[?], offset: ?>, 1>
//>     %cast_2 = memref.cast %arg2 : memref<4xf32, 1> to memref<4xf32, strided<[?], offset: ?>, 1>
//>     call @linalg_exp_view4xf32as1_view4xf32as1(%cast_1, %cast_2) : (memref<4xf32, strided<[?], offset: ?>, 1>, memref<4xf32, strided<[?], offset: ?>, 1>) -> ()
//>     return
//>   }
//> }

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

// TEST: roundtrip
shape.function_library @lib {
  func @same(%arg0: !shape.value_shape) -> !shape.shape {
    %0 = shape_of %arg0 : !shape.value_shape -> !shape.shape
    return %0 : !shape.shape
  }
  func private @d(index)
} mapping {test.op = @same}
func.func @f(%arg0: !shape.shape, %arg1: !shape.size, %arg2: tensor<?xindex>, %arg3: index, %arg4: !shape.value_shape, %arg5: i1) {
  %0 = shape.const_shape [1, 2] : tensor<2xindex>
  %c-3 = shape.const_size -3 {a}
  %1 = shape.const_witness true {a}
  %2 = shape.broadcast %arg0, %arg2 {error = "x"} : !shape.shape, tensor<?xindex> -> !shape.shape
  %3 = shape.concat %arg0, %arg0 {a} : !shape.shape, !shape.shape -> !shape.shape
  %4 = "shape.debug_print"(%arg0) : (!shape.shape) -> !shape.shape
  %head, %tail = "shape.split_at"(%arg0, %arg3) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
  %5 = shape.from_extents %arg3, %arg1 {a} : index, !shape.size
  %6 = shape.meet %arg0, %arg0, error = "e" {a} : !shape.shape, !shape.shape -> !shape.shape
  %7 = shape.value_of %arg4 {a} : tensor<?xf32>
  %8 = shape.value_as_shape %arg2 {a} : tensor<?xindex> -> !shape.shape
  %9 = shape.with_shape %arg2, %arg0 {a} : tensor<?xindex>, !shape.shape
  %10 = shape.index_to_size %arg3 {a}
  %11 = shape.size_to_index %arg3 {a} : index
  %12 = shape.cstr_require %arg5, "m" {a}
  %13 = shape.assuming_all %1, %1 {a}
  %14 = shape.assuming %1 -> (index) {
    shape.assuming_yield {a} %arg3 : index
  } {a}
  shape.assuming %1 {
  }
  %15 = shape.reduce(%arg2, %arg3) : tensor<?xindex> -> index {
  ^bb0(%arg6: index, %arg7: index, %arg8: index):
    shape.yield {a} %arg8 : index
  } {a}
  return
}

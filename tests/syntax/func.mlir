// TEST: roundtrip
func.func private @declared(i32 {my.flag}, f32) -> (i1 {my.note = "x"})
func.func nested @"name with spaces"()
func.func @calls(%arg0: i32 {my.flag}, %arg1: f32) -> (i1, i1) attributes {no_inline} {
  %0 = call @declared(%arg0, %arg1) : (i32, f32) -> i1
  %f = constant @declared : (i32, f32) -> i1
  %f_0 = constant @calls : (i32, f32) -> (i1, i1)
  %1:2 = call_indirect %f_0(%arg0, %arg1) {my.tag = 1 : i8} : (i32, f32) -> (i1, i1)
  return %0, %1#1 : i1, i1
}
func.func private @returns_function() -> (() -> ())

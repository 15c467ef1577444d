// TEST: opt --reconcile-unrealized-casts
func.func @chains(%x: i64, %y: i64) -> (i64, i64, i64, f32) {
  %a = builtin.unrealized_conversion_cast %x : i64 to index
  %b = builtin.unrealized_conversion_cast %a : index to i1
  %back = builtin.unrealized_conversion_cast %b : i1 to i64
  %pair = builtin.unrealized_conversion_cast %x, %y : i64, i64 to i128
  %parts:2 = builtin.unrealized_conversion_cast %pair : i128 to i64, i64
  %open = builtin.unrealized_conversion_cast %a : index to f32
  return %back, %parts#1, %parts#0, %open : i64, i64, i64, f32
}
//> module {
//>   func.func @chains(%arg0: i64, %arg1: i64) -> (i64, i64, i64, f32) {
//>     %0 = builtin.unrealized_conversion_cast %arg0 : i64 to index
//>     %1 = builtin.unrealized_conversion_cast %0 : index to f32
//>     return %arg0, %arg1, %arg0, %1 : i64, i64, i64, f32
//>   }
//> }

// TEST: roundtrip
func.func @jumps(%arg0: i1, %arg1: i32) -> i32 {
  cf.assert %arg0, "must hold\0A" {note}
  cf.cond_br %arg0 weights([9, 1]), ^bb1, ^bb2(%arg1 : i32)
^bb1:
  cf.br ^bb2(%arg1 : i32) {note}
^bb2(%0: i32):
  return %0 : i32
}

// -----
// Cases are printed unsigned, unless they are wider than 64 bits.
func.func @switches(%arg0: i8, %arg1: i128, %arg2: f32) {
  cf.switch %arg0 : i8, [
    default: ^bb1,
    255: ^bb2(%arg2 : f32),
    7: ^bb3
  ]
^bb1:
  cf.switch %arg1 : i128, [
    default: ^bb2(%arg2 : f32),
    -1: ^bb3,
    18446744073709551616: ^bb3
  ] {note}
^bb2(%0: f32):
  cf.switch %arg0 : i8, [
    default: ^bb3]
^bb3:
  return
}

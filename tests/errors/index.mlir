// TEST: opt
func.func @f(%a: i8) {
  %0 = index.castu %a : i8 to i16  // error: one must be index
  return
}

// TEST: run
// Two nested loops, each entered at its head and in its middle, and a switch whose cases pass values.

func.func @walk(%way: i32) -> i32 attributes {no_inline} {
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %limit = arith.constant 1000 : i32
  cf.switch %way : i32, [
    default: ^outer(%one : i32),
    1: ^inner(%three : i32),
    2: ^inner_middle(%way : i32),
    3: ^outer_middle(%one : i32),
    4: ^inner_middle(%three : i32)
  ]
^outer(%a: i32):
  %a1 = arith.muli %a, %three : i32
  cf.br ^inner(%a1 : i32)
^inner(%b: i32):
  %b1 = arith.addi %b, %one : i32
  cf.br ^inner_middle(%b1 : i32)
^inner_middle(%c: i32):
  %low = arith.andi %c, %three : i32
  %again = arith.cmpi ne, %low, %three : i32
  cf.cond_br %again, ^inner(%c : i32), ^outer_middle(%c : i32)
^outer_middle(%d: i32):
  %d1 = arith.addi %d, %way : i32
  %more = arith.cmpi slt, %d1, %limit : i32
  cf.cond_br %more, ^outer(%d1 : i32), ^done
^done:
  return %d1 : i32
}

func.func @main() {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %five = arith.constant 5 : i32
  scf.for %way = %zero to %five step %one : i32 {
    %end = func.call @walk(%way) : (i32) -> i32
    vector.print %end : i32
  }
  return
}
//> 1943
//> 2428
//> 1941
//> 1618
//> 2427

// TEST: run
// Rounded divisions hold at the type's limits.
func.func @divide(%x: index, %y: index) {
  %up = index.ceildivs %x, %y
  %down = index.floordivs %x, %y
  %both = vector.from_elements %up, %down : vector<2xindex>
  %signed = arith.index_cast %both : vector<2xindex> to vector<2xi64>
  vector.print %signed : vector<2xi64>
  return
}
func.func @main() {
  %least = index.constant -9223372036854775808
  %next = index.constant -9223372036854775807
  %seven = index.constant 7
  %minus_one = index.constant -1
  call @divide(%least, %seven) : (index, index) -> ()
  call @divide(%next, %minus_one) : (index, index) -> ()
  call @divide(%minus_one, %least) : (index, index) -> ()
  return
}
//> ( -1317624576693539401, -1317624576693539402 )
//> ( 9223372036854775807, 9223372036854775807 )
//> ( 1, 0 )

// TEST: roundtrip
func.func @all(%arg0: index, %arg1: ui8) {
  %0 = index.add %arg0, %arg0
  %1 = index.sub %arg0, %arg0
  %2 = index.mul %arg0, %arg0
  %3 = index.divs %arg0, %arg0
  %4 = index.divu %arg0, %arg0
  %5 = index.ceildivs %arg0, %arg0
  %6 = index.ceildivu %arg0, %arg0
  %7 = index.floordivs %arg0, %arg0
  %8 = index.rems %arg0, %arg0
  %9 = index.remu %arg0, %arg0
  %10 = index.maxs %arg0, %arg0
  %11 = index.maxu %arg0, %arg0
  %12 = index.mins %arg0, %arg0
  %13 = index.minu %arg0, %arg0
  %14 = index.shl %arg0, %arg0
  %15 = index.shrs %arg0, %arg0
  %16 = index.shru %arg0, %arg0
  %17 = index.and %arg0, %arg0
  %18 = index.or %arg0, %arg0
  %19 = index.xor %arg0, %arg0
  %20 = index.cmp sle(%arg0, %arg0) {note}
  %21 = index.casts %arg0 : index to si32
  %22 = index.castu %arg1 : ui8 to index
  %23 = index.sizeof
  %idx-4 = index.constant -4
  %false = index.bool.constant false
  return
}

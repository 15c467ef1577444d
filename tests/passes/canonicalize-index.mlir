// TEST: opt --canonicalize=test-convergence
// Only what holds at both 32 and 64 bits is folded.
func.func @widths() -> (index, index, index, i1) {
  %big = index.constant 4294967298
  %two = index.constant 2
  %c32 = index.constant 32
  %0 = index.add %big, %two
  %1 = index.divu %big, %two
  %2 = index.shl %two, %c32
  %3 = index.cmp eq(%big, %two)
  return %0, %1, %2, %3 : index, index, index, i1
}
//> module {
//>   func.func @widths() -> (index, index, index, i1) {
//>     %idx4294967298 = index.constant 4294967298
//>     %idx2 = index.constant 2
//>     %idx32 = index.constant 32
//>     %idx4294967300 = index.constant 4294967300
//>     %0 = index.divu %idx4294967298, %idx2
//>     %1 = index.shl %idx2, %idx32
//>     %2 = index.cmp eq(%idx4294967298, %idx2)
//>     return %idx4294967300, %0, %1, %2 : index, index, index, i1
//>   }
//> }

// -----
// A difference may wrap around, so only its equality with zero is that of its terms.
func.func @comparisons(%x: index, %y: index) -> (i1, i1, i1) {
  %zero = index.constant 0
  %one = index.constant 1
  %difference = index.sub %x, %y
  %0 = index.cmp ne(%difference, %zero)
  %1 = index.cmp slt(%difference, %zero)
  %positive = index.maxs %x, %one
  %2 = index.cmp sgt(%positive, %zero)
  return %0, %1, %2 : i1, i1, i1
}
//> module {
//>   func.func @comparisons(%arg0: index, %arg1: index) -> (i1, i1, i1) {
//>     %true = index.bool.constant true
//>     %idx0 = index.constant 0
//>     %0 = index.sub %arg0, %arg1
//>     %1 = index.cmp ne(%arg0, %arg1)
//>     %2 = index.cmp slt(%0, %idx0)
//>     return %1, %2, %true : i1, i1, i1
//>   }
//> }

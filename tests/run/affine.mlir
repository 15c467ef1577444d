// TEST: run

func.func @divide(%x: index, %d: index) {
  %0 = affine.apply affine_map<(d0) -> (d0 floordiv 3 * 10000 + d0 ceildiv 3 * 100 + d0 mod 3)>(%x)
  %1 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0 * 10000 + d0 ceildiv s0 * 100 + d0 mod s0)>(%x)[%d]
  %2 = affine.min affine_map<(d0) -> (d0, -d0, 2)>(%x)
  %3 = affine.max affine_map<(d0) -> (d0, -d0, 2)>(%x)
  %4 = affine.apply affine_map<(d0, d1) -> (d0 * 100 + d1)>(%2, %3)
  %a = arith.index_cast %0 : index to i64
  %b = arith.index_cast %1 : index to i64
  %c = arith.index_cast %4 : index to i64
  vector.print %a : i64 punctuation <comma>
  vector.print %b : i64 punctuation <comma>
  vector.print %c : i64
  return
}

func.func @main() {
  %from = arith.constant -4 : index
  %to = arith.constant 5 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %x = %from to %to step %c1 {
    func.call @divide(%x, %c3) : (index, index) -> ()
  }
  return
}
//> -20098, -20098, -396
//> -10100, -10100, -297
//> -9999, -9999, -198
//> -9998, -9998, -98
//> 0, 0, 2
//> 101, 101, -98
//> 102, 102, -198
//> 10100, 10100, -297
//> 10201, 10201, -396

// TEST: run
// Values of many types reach the threads, and the inner loop's sum is done on them.
func.func @twice(%x: f64) -> f64 {
  %sum = arith.addf %x, %x : f64
  return %sum : f64
}
func.func @fill(%out: memref<*xf64>, %n: index, %f: (f64) -> f64, %flag: i1, %odd: i7, %v: vector<2x3xf64>, %h: f16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.forall (%i) in (%n) {
    %a = arith.sitofp %odd : i7 to f64
    %b = arith.extf %h : f16 to f64
    %c = vector.extract %v[1, 2] : f64 from vector<2x3xf64>
    %chosen = arith.select %flag, %a, %b : f64
    %sum = scf.parallel (%j) = (%c0) to (%i) step (%c1) init (%chosen) -> f64 {
      scf.reduce(%c : f64) {
      ^bb0(%x: f64, %y: f64):
        %z = arith.addf %x, %y : f64
        scf.reduce.return %z : f64
      }
    }
    %result = func.call_indirect %f(%sum) : (f64) -> f64
    %ranked = memref.cast %out : memref<*xf64> to memref<?xf64>
    memref.store %result, %ranked[%i] : memref<?xf64>
  }
  return
}
func.func @main() {
  %n = arith.constant 1000 : index
  %last = arith.constant 999 : index
  %buffer = memref.alloc(%n) : memref<?xf64>
  %out = memref.cast %buffer : memref<?xf64> to memref<*xf64>
  %f = func.constant @twice : (f64) -> f64
  %flag = arith.constant true
  %odd = arith.constant -9 : i7
  %v = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf64>
  %h = arith.constant 0.5 : f16
  call @fill(%out, %n, %f, %flag, %odd, %v, %h) : (memref<*xf64>, index, (f64) -> f64, i1, i7, vector<2x3xf64>, f16) -> ()
  %result = memref.load %buffer[%last] : memref<?xf64>
  vector.print %result : f64
  return
}
//> 11970

// -----
// Adding ones to 2^24 in order changes nothing. With `reassoc`, they are first added up in 128 parts.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 128000 : index
  %big = arith.constant 16777216.0 : f32
  %one = arith.constant 1.0 : f32
  %strict = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%big) -> f32 {
    scf.reduce(%one : f32) {
    ^bb0(%x: f32, %y: f32):
      %z = arith.addf %x, %y : f32
      scf.reduce.return %z : f32
    }
  }
  %r:2 = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%big, %c1) -> (f32, index) {
    scf.reduce(%one, %i : f32, index) {
    ^bb0(%x: f32, %y: f32):
      %z = arith.addf %x, %y fastmath<reassoc> : f32
      scf.reduce.return %z : f32
    }, {
    ^bb0(%x: index, %y: index):
      %less = arith.cmpi slt, %x, %y : index
      %z = arith.select %less, %y, %x : index
      scf.reduce.return %z : index
    }
  }
  // Subtraction is not associative, so it is done in order.
  %difference = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c1) -> index {
    scf.reduce(%c1 : index) {
    ^bb0(%x: index, %y: index):
      %z = arith.subi %x, %y : index
      scf.reduce.return %z : index
    }
  }
  %a = arith.fptosi %strict : f32 to i64
  %b = arith.fptosi %r#0 : f32 to i64
  %c = arith.index_cast %difference : index to i64
  vector.print %a : i64
  vector.print %b : i64
  vector.print %r#1 : index
  vector.print %c : i64
  return
}
//> 16777216
//> 16905216
//> 127999
//> -127999

// -----
// Were the stack not reused, each of these loops would need hundreds of megabytes of it.
func.func @touch(%cells: memref<?xi8>, %count: memref<i64>) {
  %c0 = arith.constant 0 : index
  %byte = arith.constant 1 : i8
  %one = arith.constant 1 : i64
  memref.store %byte, %cells[%c0] : memref<?xi8>
  memref.atomic_rmw addi %one, %count[] : (i64, memref<i64>) -> i64
  return
}
func.func @work(%size: index, %few: index, %count: memref<i64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %many = arith.constant 100000 : index
  scf.forall (%i) in (%many) {
    %cells = memref.alloca(%size) : memref<?xi8>
    func.call @touch(%cells, %count) : (memref<?xi8>, memref<i64>) -> ()
  }
  scf.for %round = %c0 to %many step %c1 {
    %sum = scf.parallel (%i) = (%c0) to (%few) step (%c1) init (%c0) -> index {
      %fixed = memref.alloca() : memref<8192xi8>
      %cells = memref.cast %fixed : memref<8192xi8> to memref<?xi8>
      func.call @touch(%cells, %count) : (memref<?xi8>, memref<i64>) -> ()
      scf.reduce(%i : index) {
      ^bb0(%x: index, %y: index):
        %z = arith.addi %x, %y : index
        scf.reduce.return %z : index
      }
    }
  }
  return
}
func.func @main() {
  %size = arith.constant 8192 : index
  %few = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %count = memref.alloca() : memref<i64>
  memref.store %zero, %count[] : memref<i64>
  call @work(%size, %few, %count) : (index, index, memref<i64>) -> ()
  %total = memref.load %count[] : memref<i64>
  vector.print %total : i64
  return
}
//> 200000

// TEST: run --upgrade
// The spellings of 2019 and 2020.
#next = (i)[n] -> (i + n)
#is_small = (i) : (1 - i >= 0)
#same = (i) -> (i)
#doubling = {args_in = 1, args_out = 1, indexing_maps = [#same, (i) -> (i)], iterator_types = ["parallel"]}
!window = type memref<?xf32, offset: ?, strides: [?]>
func @print_f32(f32) attributes {sym_visibility = "private"}
func @print_newline()

func @show(%x: f32) {
  call @print_f32(%x) : (f32) -> ()
  call @print_newline() : () -> ()
  return
}

func @sum(%m: !window) -> f32 {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %zero = "std.constant"() {value = 0.0 : f32} : () -> f32
  %n = dim %m, 0 : !window
  %sum, %most = loop.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero, %zero) -> (f32, f32) {
    %x = load %m[%i] : !window
    loop.reduce(%x) {
    ^bb0(%a: f32, %b: f32):
      %0 = addf %a, %b : f32
      loop.reduce.return %0 : f32
    } : f32
    %y = absf %x : f32
    loop.reduce(%y) : f32 {
    ^bb0(%a: f32, %b: f32):
      %0 = cmpf "ogt", %a, %b : f32
      %1 = select %0, %a, %b : f32
      loop.reduce.return %1 : f32
    }
    loop.yield
  }
  %0 = std.addf %sum, %most : f32
  return %0 : f32
}

func @main() {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %c2 = constant 2 : index
  %c4 = constant 4 : index
  %three = constant 3.0 : f32
  %a = alloc(%c4) : memref<?xf32>
  %b = alloc(%c4) : memref<?xf32>
  linalg.fill(%a, %three) : memref<?xf32>, f32
  affine.for %i = 0 to min (d) -> (d, 9)(%c4) {
    affine.if #is_small(%i) {
      %j = affine.apply #next(%i)[%c1]
      %k = index_cast %j : index to i32
      %x = sitofp %k : i32 to f32
      store %x, %a[%i] : memref<?xf32>
    }
  }
  linalg.indexed_generic #doubling %a, %b {
  ^bb0(%i: index, %x: f32, %old: f32):
    %k = index_cast %i : index to i32
    %f = sitofp %k : i32 to f32
    %y = mulf %x, %f : f32
    linalg.yield %y : f32
  } : memref<?xf32>, memref<?xf32>
  %odd = subview %b[%c1][%c2][%c2] : memref<?xf32> to !window
  %sum = call @sum(%odd) : (!window) -> f32
  call @show(%sum) : (f32) -> ()

  %cell = alloc() : memref<f32>
  store %three, %cell[] : memref<f32>
  linalg.dot(%a, %b, %cell) : memref<?xf32>, memref<?xf32>, memref<f32>
  %dot = load %cell[] : memref<f32>
  call @show(%dot) : (f32) -> ()

  %square = linalg.reshape %b [(i, j) -> (i, j)] : memref<?xf32> into memref<?x2xf32>
  %turned = alloc(%c2) : memref<2x?xf32>
  linalg.copy(%square, %turned) {inputPermutation = (i, j) -> (j, i)} : memref<?x2xf32>, memref<2x?xf32>
  %corner = load %turned[%c0, %c1] : memref<2x?xf32>
  call @show(%corner) : (f32) -> ()

  %lanes = constant dense<[1.0, 4.0, 9.0, 16.0]> : vector<4xf32>
  %threes = splat %three : vector<4xf32>
  %roots = sqrt %lanes : vector<4xf32>
  %is_less = cmpf "olt", %roots, %threes : vector<4xf32>
  %least = select %is_less, %roots, %threes : vector<4xf32>
  vector.print %least : vector<4xf32>
  %lane = vector.extract %least[1 : i32] : vector<4xf32>
  %other = extract_element %lanes[%c2] : vector<4xf32>
  %both = addf %lane, %other : f32
  call @show(%both) : (f32) -> ()
  dealloc %a : memref<?xf32>
  "std.return"() : () -> ()
}
//> 20
//> 52
//> 6
//> ( 1, 2, 3, 3 )
//> 11

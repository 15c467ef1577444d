// TEST: run --upgrade
// Views as arguments, results and loop-carried values, stepped and reversed slices, and each op on whole views.
!matrix = type !linalg.view<?x?xf32>
!row = type !linalg.view<?xf32>
func @print_f32(f32)
func @print_comma()
func @print_newline()

func @show_row(%v: !row) {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %n = linalg.dim %v, 0 : !row
  loop.for %i = %c0 to %n step %c1 {
    %later = cmpi "sgt", %i, %c0 : index
    loop.if %later {
      call @print_comma() : () -> ()
    }
    %x = linalg.load %v[%i] : !row
    call @print_f32(%x) : (f32) -> ()
  }
  call @print_newline() : () -> ()
  return
}

func @show(%m: !matrix) {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %rows = linalg.dim %m, 0 : !matrix
  %columns = linalg.dim %m, 1 : !matrix
  %all = linalg.range %c0:%columns:%c1 : !linalg.range
  loop.for %i = %c0 to %rows step %c1 {
    %row = linalg.slice %m[%i, %all] : !matrix, index, !linalg.range, !row
    call @show_row(%row) : (!row) -> ()
  }
  return
}

func @counting(%n: index) -> (!linalg.buffer<?xf32>, !row, !linalg.range) {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %buffer = linalg.buffer_alloc %n {alignment = 64} : !linalg.buffer<?xf32>
  %size = linalg.buffer_size %buffer : !linalg.buffer<?xf32>
  %all = linalg.range %c0:%size:%c1 : !linalg.range
  %flat = linalg.view %buffer[%all] : !linalg.buffer<?xf32> -> !row
  loop.for %i = %c0 to %n step %c1 {
    %k = index_cast %i : index to i32
    %x = sitofp %k : i32 to f32
    linalg.store %x, %flat[%i] : !row
  }
  return %buffer, %flat, %all : !linalg.buffer<?xf32>, !row, !linalg.range
}

func @main() {
  %m1 = constant -1 : index
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %c2 = constant 2 : index
  %c3 = constant 3 : index
  %c4 = constant 4 : index
  %c12 = constant 12 : index
  %c99 = constant 99 : index
  %one = constant 1.0 : f32
  %buffer, %flat, %all = call @counting(%c12) : (index) -> (!linalg.buffer<?xf32>, !row, !linalg.range)
  %whole = linalg.slice %flat[%all] : !row, !linalg.range, !row
  %stepped = linalg.subview %whole[%c1, %c99, %c4] : !row
  %reversed = linalg.subview %stepped[%c2, %m1, %m1] : !row
  %empty = linalg.subview %flat[%c99, %c3, %c2] : !row
  %show = constant @show_row : (!row) -> ()
  call_indirect %show(%empty) : (!row) -> ()
  call_indirect %show(%stepped) : (!row) -> ()
  call_indirect %show(%reversed) : (!row) -> ()
  %shortened = loop.for %i = %c0 to %c3 step %c1 iter_args(%v = %flat) -> (!row) {
    %rest = linalg.subview %v[%c3, %c99, %c1] : !row
    loop.yield %rest : !row
  }
  call @show_row(%shortened) : (!row) -> ()

  %r3 = linalg.range %c0:%c3:%c1 : !linalg.range
  %r4 = linalg.range %c0:%c4:%c1 : !linalg.range
  %even = linalg.range %c0:%c4:%c2 : !linalg.range
  %a = linalg.view %buffer[%r3, %r4] : !linalg.buffer<?xf32> -> !matrix
  %sparse = linalg.view %buffer[%r3, %even] : !linalg.buffer<?xf32> -> !matrix
  call @show(%sparse) : (!matrix) -> ()
  %turned = linalg.transpose %a (i, j) -> (j, i) : !matrix
  %space = linalg.buffer_alloc : !linalg.buffer<12xf32>
  %c = linalg.view %space[%r3, %r3] : !linalg.buffer<12xf32> -> !matrix
  linalg.fill(%c, %one) : !matrix, f32
  linalg.matmul(%a, %turned, %c) : !matrix, !matrix, !matrix
  call @show(%c) : (!matrix) -> ()
  %column = linalg.slice %c[%r3, %c0] : !matrix, !linalg.range, index, !row
  %cell = linalg.slice %c[%c0, %c0] : !matrix, index, index, !linalg.view<f32>
  %second = linalg.slice %a[%c1, %r4] : !matrix, index, !linalg.range, !row
  linalg.matvec(%a, %second, %column) : !matrix, !row, !row
  linalg.dot(%stepped, %reversed, %cell) : !row, !row, !linalg.view<f32>
  call @show_row(%column) : (!row) -> ()
  %copy = linalg.view %space[%r4, %r3] : !linalg.buffer<12xf32> -> !matrix
  linalg.copy(%a, %copy) {inputPermutation = (i, j) -> (j, i)} : !matrix, !matrix
  call @show(%copy) : (!matrix) -> ()
  linalg.buffer_dealloc %space : !linalg.buffer<12xf32>
  linalg.buffer_dealloc %buffer : !linalg.buffer<?xf32>
  return
}
//>
//> 1, 5, 9
//> 9, 5, 1
//> 9, 10, 11
//> 0, 2
//> 4, 6
//> 8, 10
//> 15, 39, 63
//> 39, 127, 215
//> 63, 215, 367
//> 96, 165, 277
//> 0, 4, 8
//> 1, 5, 9
//> 2, 6, 10
//> 3, 7, 11

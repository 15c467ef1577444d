// TEST: run

!any = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func @count_up(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %x = arith.index_cast %i : index to i32
    memref.store %x, %m[%i] : memref<?xi32>
  }
  return
}

func.func @show(%m: !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : !any
  %columns = memref.dim %m, %c1 : !any
  scf.for %i = %c0 to %rows step %c1 {
    vector.print punctuation <open>
    scf.for %j = %c0 to %columns step %c1 {
      %x = memref.load %m[%i, %j] : !any
      vector.print %x : i32 punctuation <comma>
    }
    vector.print punctuation <close>
  }
  vector.print punctuation <newline>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c12 = arith.constant 12 : index
  %flat = memref.alloc(%c12) {alignment = 64} : memref<?xi32>
  call @count_up(%flat) : (memref<?xi32>) -> ()
  %grid = memref.expand_shape %flat [[0, 1]] output_shape [%c3, 4] : memref<?xi32> into memref<?x4xi32>
  %grid_any = memref.cast %grid : memref<?x4xi32> to !any
  call @show(%grid_any) : (!any) -> ()

  %turned = memref.transpose %grid (i, j) -> (j, i) : memref<?x4xi32> to memref<4x?xi32, strided<[1, 4]>>
  %turned_any = memref.cast %turned : memref<4x?xi32, strided<[1, 4]>> to !any
  call @show(%turned_any) : (!any) -> ()

  %backwards = memref.subview %grid[2, 3] [2, 2] [-1, -2] : memref<?x4xi32> to memref<2x2xi32, strided<[-4, -2], offset: 11>>
  %backwards_any = memref.cast %backwards : memref<2x2xi32, strided<[-4, -2], offset: 11>> to !any
  call @show(%backwards_any) : (!any) -> ()

  %dense = memref.alloca() : memref<2x2xi32>
  memref.copy %backwards, %dense : memref<2x2xi32, strided<[-4, -2], offset: 11>> to memref<2x2xi32>
  %dense_any = memref.cast %dense : memref<2x2xi32> to !any
  call @show(%dense_any) : (!any) -> ()

  %shape = memref.alloca() : memref<2xindex>
  memref.store %c2, %shape[%c0] : memref<2xindex>
  %c6 = arith.constant 6 : index
  memref.store %c6, %shape[%c1] : memref<2xindex>
  %wide = memref.reshape %flat(%shape) : (memref<?xi32>, memref<2xindex>) -> memref<?x?xi32>
  %wide_any = memref.cast %wide : memref<?x?xi32> to !any
  call @show(%wide_any) : (!any) -> ()
  %any_length = memref.cast %shape : memref<2xindex> to memref<?xindex>
  %unranked = memref.reshape %flat(%any_length) : (memref<?xi32>, memref<?xindex>) -> memref<*xi32>
  %unranked_any = memref.cast %unranked : memref<*xi32> to !any
  call @show(%unranked_any) : (!any) -> ()
  %rank = memref.rank %unranked : memref<*xi32>
  vector.print %rank : index

  %diagonal = memref.reinterpret_cast %unranked to offset: [1], sizes: [1, 3], strides: [1, 5] : memref<*xi32> to memref<1x3xi32, strided<[1, 5], offset: 1>>
  %diagonal_any = memref.cast %diagonal : memref<1x3xi32, strided<[1, 5], offset: 1>> to !any
  call @show(%diagonal_any) : (!any) -> ()

  %bytes = memref.alloc() : memref<32xi8>
  %words = memref.view %bytes[%c0][%c8] : memref<32xi8> to memref<?xi32>
  call @count_up(%words) : (memref<?xi32>) -> ()
  %shifted = memref.view %bytes[%c8][%c3] : memref<32xi8> to memref<2x?xi32>
  %shifted_any = memref.cast %shifted : memref<2x?xi32> to !any
  call @show(%shifted_any) : (!any) -> ()

  %address = memref.extract_aligned_pointer_as_index %flat : memref<?xi32> -> index
  %misalignment = affine.apply affine_map<(d0) -> (d0 mod 64)>(%address)
  vector.print %misalignment : index

  %longer = memref.realloc %flat : memref<?xi32> to memref<100xi32>
  %c11 = arith.constant 11 : index
  %kept = memref.load %longer[%c11] : memref<100xi32>
  vector.print %kept : i32
  memref.dealloc %longer : memref<100xi32>
  memref.dealloc %bytes : memref<32xi8>
  return
}
//> ( 0, 1, 2, 3,  )( 4, 5, 6, 7,  )( 8, 9, 10, 11,  )
//> ( 0, 4, 8,  )( 1, 5, 9,  )( 2, 6, 10,  )( 3, 7, 11,  )
//> ( 11, 9,  )( 7, 5,  )
//> ( 11, 9,  )( 7, 5,  )
//> ( 0, 1, 2, 3, 4, 5,  )( 6, 7, 8, 9, 10, 11,  )
//> ( 0, 1, 2, 3, 4, 5,  )( 6, 7, 8, 9, 10, 11,  )
//> 2
//> ( 1, 6, 11,  )
//> ( 2, 3, 4,  )( 5, 6, 7,  )
//> 0
//> 11

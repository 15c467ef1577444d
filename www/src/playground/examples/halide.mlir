// A Halide pipeline, as 'terrace translate --import-halide' gives it.
// It finds the edges of a picture, and shows them in yellow.
func.func private @draw(memref<240x360xi32>)

// Rings, cut by a chequerboard.
#shade = affine_map<(ring, y, x) ->
  ((ring floordiv 1800 + y floordiv 60 + x floordiv 90) mod 3 * 60 + x floordiv 3)>
!Picture = memref<?x?xi8, strided<[?, 1], offset: ?>>
!Pixels = memref<?x?xi32, strided<[?, 1], offset: ?>>

func.func @main() {
  %picture = memref.alloc() : memref<242x362xi8>
  affine.for %y = 0 to 242 {
    affine.for %x = 0 to 362 {
      %down = affine.apply affine_map<(y) -> (y - 120)>(%y)
      %across = affine.apply affine_map<(x) -> (x - 180)>(%x)
      %down2 = arith.muli %down, %down : index
      %across2 = arith.muli %across, %across : index
      %ring = arith.addi %down2, %across2 : index
      %shade = func.call @shade(%ring, %y, %x) : (index, index, index) -> i8
      affine.store %shade, %picture[%y, %x] : memref<242x362xi8>
    }
  }
  %pixels = memref.alloc() : memref<240x360xi32>
  %input = memref.cast %picture : memref<242x362xi8> to !Picture
  %output = memref.cast %pixels : memref<240x360xi32> to !Pixels
  call @edges(%input, %output) : (!Picture, !Pixels) -> ()
  call @draw(%pixels) : (memref<240x360xi32>) -> ()
  memref.dealloc %picture : memref<242x362xi8>
  memref.dealloc %pixels : memref<240x360xi32>
  return
}

func.func private @shade(%ring: index, %y: index, %x: index) -> i8 {
  %shade = affine.apply #shade(%ring, %y, %x)
  %byte = arith.index_cast %shade : index to i8
  return %byte : i8
}

// The rest is imported.
func.func @edges(%arg0: memref<?x?xi8, strided<[?, 1], offset: ?>>, %arg1: memref<?x?xi32, strided<[?, 1], offset: ?>>) {
  %cst = arith.constant dense<65792> : vector<8xi32>
  %cst_0 = arith.constant dense<255> : vector<8xi16>
  %cst_1 = arith.constant dense<3> : vector<8xi16>
  %c2147483647_i64 = arith.constant 2147483647 : i64
  %c3 = arith.constant 3 : index
  %c0_i64 = arith.constant 0 : i64
  %c-2 = arith.constant -2 : index
  %c7 = arith.constant 7 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %c-1 = arith.constant -1 : index
  %c8 = arith.constant 8 : index
  %c0 = arith.constant 0 : index
  %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<?x?xi8, strided<[?, 1], offset: ?>> -> memref<i8>, index, index, index, index, index
  %0 = arith.addi %sizes#1, %c-1 overflow<nsw> : index
  %1 = arith.maxsi %0, %c0 : index
  %2 = arith.addi %sizes#0, %c-1 overflow<nsw> : index
  %3 = arith.maxsi %2, %c0 : index
  %4 = arith.muli %3, %strides#0 : index
  %5 = arith.minsi %4, %c0 : index
  %6 = arith.addi %offset, %5 overflow<nsw> : index
  %7 = arith.addi %1, %4 overflow<nsw> : index
  %8 = arith.muli %5, %c-2 : index
  %9 = arith.addi %7, %8 overflow<nsw> : index
  %10 = arith.addi %9, %c1 overflow<nsw> : index
  %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [%6], sizes: [%10], strides: [1] : memref<?x?xi8, strided<[?, 1], offset: ?>> to memref<?xi8, strided<[1], offset: ?>>
  %base_buffer_2, %offset_3, %sizes_4:2, %strides_5:2 = memref.extract_strided_metadata %arg1 : memref<?x?xi32, strided<[?, 1], offset: ?>> -> memref<i32>, index, index, index, index, index
  %11 = arith.addi %sizes_4#1, %c-1 overflow<nsw> : index
  %12 = arith.maxsi %11, %c0 : index
  %13 = arith.addi %sizes_4#0, %c-1 overflow<nsw> : index
  %14 = arith.maxsi %13, %c0 : index
  %15 = arith.muli %14, %strides_5#0 : index
  %16 = arith.minsi %15, %c0 : index
  %17 = arith.addi %offset_3, %16 overflow<nsw> : index
  %18 = arith.addi %12, %15 overflow<nsw> : index
  %19 = arith.muli %16, %c-2 : index
  %20 = arith.addi %18, %19 overflow<nsw> : index
  %21 = arith.addi %20, %c1 overflow<nsw> : index
  %reinterpret_cast_6 = memref.reinterpret_cast %arg1 to offset: [%17], sizes: [%21], strides: [1] : memref<?x?xi32, strided<[?, 1], offset: ?>> to memref<?xi32, strided<[1], offset: ?>>
  %22 = arith.addi %sizes_4#1, %c7 overflow<nsw> : index
  %23 = arith.andi %22, %c7 : index
  %24 = arith.cmpi eq, %23, %c7 : index
  cf.assert %24, "Output buffer edges is too small in dimension 0: the pipeline would access it out of bounds"
  %25 = arith.cmpi sge, %sizes_4#1, %c0 : index
  cf.assert %25, "Output buffer edges has a negative extent in dimension 0"
  %26 = arith.cmpi sge, %sizes_4#0, %c0 : index
  cf.assert %26, "Output buffer edges has a negative extent in dimension 1"
  %27 = arith.shrsi %22, %c3 : index
  %28 = arith.muli %27, %c8 : index
  %29 = arith.addi %28, %c2 overflow<nsw> : index
  %30 = arith.cmpi sle, %29, %sizes#1 : index
  cf.assert %30, "Input buffer input is too small in dimension 0: the pipeline would access it out of bounds"
  %31 = arith.cmpi sge, %sizes#1, %c0 : index
  cf.assert %31, "Input buffer input has a negative extent in dimension 0"
  %32 = arith.addi %sizes_4#0, %c2 overflow<nsw> : index
  %33 = arith.cmpi sle, %32, %sizes#0 : index
  cf.assert %33, "Input buffer input is too small in dimension 1: the pipeline would access it out of bounds"
  %34 = arith.cmpi sge, %sizes#0, %c0 : index
  cf.assert %34, "Input buffer input has a negative extent in dimension 1"
  %35 = arith.index_cast %sizes_4#0 : index to i64
  %36 = arith.index_cast %sizes_4#1 : index to i64
  %37 = arith.muli %35, %36 : i64
  %38 = arith.index_cast %sizes#0 : index to i64
  %39 = arith.index_cast %sizes#1 : index to i64
  %40 = arith.muli %38, %39 : i64
  %41 = arith.subi %c0_i64, %36 : i64
  %42 = arith.maxsi %36, %41 : i64
  %43 = arith.cmpi ule, %42, %c2147483647_i64 : i64
  cf.assert %43, "the buffer edges spans more than 2147483647 elements"
  %44 = arith.index_cast %strides_5#0 : index to i64
  %45 = arith.muli %35, %44 : i64
  %46 = arith.subi %c0_i64, %45 : i64
  %47 = arith.maxsi %45, %46 : i64
  %48 = arith.cmpi ule, %47, %c2147483647_i64 : i64
  cf.assert %48, "the buffer edges spans more than 2147483647 elements"
  %49 = arith.cmpi sle, %37, %c2147483647_i64 : i64
  cf.assert %49, "the buffer edges has more than 2147483647 elements"
  %50 = arith.subi %c0_i64, %39 : i64
  %51 = arith.maxsi %39, %50 : i64
  %52 = arith.cmpi ule, %51, %c2147483647_i64 : i64
  cf.assert %52, "the buffer input spans more than 2147483647 elements"
  %53 = arith.index_cast %strides#0 : index to i64
  %54 = arith.muli %38, %53 : i64
  %55 = arith.subi %c0_i64, %54 : i64
  %56 = arith.maxsi %54, %55 : i64
  %57 = arith.cmpi ule, %56, %c2147483647_i64 : i64
  cf.assert %57, "the buffer input spans more than 2147483647 elements"
  %58 = arith.cmpi sle, %40, %c2147483647_i64 : i64
  cf.assert %58, "the buffer input has more than 2147483647 elements"
  %59 = arith.subi %strides#0, %5 overflow<nsw> : index
  %60 = arith.muli %strides#0, %c2 : index
  %61 = arith.subi %60, %5 overflow<nsw> : index
  scf.parallel (%arg2) = (%c0) to (%sizes_4#0) step (%c1) {
    %62 = arith.muli %strides_5#0, %arg2 : index
    %63 = arith.muli %strides#0, %arg2 : index
    %64 = arith.addi %59, %63 overflow<nsw> : index
    %65 = arith.subi %63, %5 : index
    %66 = arith.addi %61, %63 overflow<nsw> : index
    %67 = arith.subi %62, %16 : index
    affine.for %arg3 = 0 to %27 {
      %68 = arith.muli %arg3, %c8 : index
      %69 = arith.addi %64, %68 overflow<nsw> : index
      %70 = vector.load %reinterpret_cast[%69] : memref<?xi8, strided<[1], offset: ?>>, vector<8xi8>
      %71 = arith.extui %70 : vector<8xi8> to vector<8xi16>
      %72 = arith.addi %69, %c2 overflow<nsw> : index
      %73 = vector.load %reinterpret_cast[%72] : memref<?xi8, strided<[1], offset: ?>>, vector<8xi8>
      %74 = arith.extui %73 : vector<8xi8> to vector<8xi16>
      %75 = arith.maxsi %71, %74 : vector<8xi16>
      %76 = arith.minsi %71, %74 : vector<8xi16>
      %77 = arith.subi %75, %76 : vector<8xi16>
      %78 = arith.muli %77, %cst_1 : vector<8xi16>
      %79 = arith.addi %65, %68 overflow<nsw> : index
      %80 = arith.addi %79, %c1 overflow<nsw> : index
      %81 = vector.load %reinterpret_cast[%80] : memref<?xi8, strided<[1], offset: ?>>, vector<8xi8>
      %82 = arith.extui %81 : vector<8xi8> to vector<8xi16>
      %83 = arith.addi %66, %68 overflow<nsw> : index
      %84 = arith.addi %83, %c1 overflow<nsw> : index
      %85 = vector.load %reinterpret_cast[%84] : memref<?xi8, strided<[1], offset: ?>>, vector<8xi8>
      %86 = arith.extui %85 : vector<8xi8> to vector<8xi16>
      %87 = arith.maxsi %82, %86 : vector<8xi16>
      %88 = arith.minsi %82, %86 : vector<8xi16>
      %89 = arith.subi %87, %88 : vector<8xi16>
      %90 = arith.muli %89, %cst_1 : vector<8xi16>
      %91 = arith.addi %78, %90 : vector<8xi16>
      %92 = arith.minui %91, %cst_0 : vector<8xi16>
      %93 = arith.trunci %92 overflow<nuw> : vector<8xi16> to vector<8xi8>
      %94 = arith.extui %93 : vector<8xi8> to vector<8xi32>
      %95 = arith.muli %94, %cst : vector<8xi32>
      %96 = arith.addi %69, %c1 overflow<nsw> : index
      %97 = vector.load %reinterpret_cast[%96] : memref<?xi8, strided<[1], offset: ?>>, vector<8xi8>
      %98 = arith.extui %97 : vector<8xi8> to vector<8xi32>
      %99 = arith.addi %95, %98 : vector<8xi32>
      %100 = arith.addi %67, %68 overflow<nsw> : index
      vector.store %99, %reinterpret_cast_6[%100] : memref<?xi32, strided<[1], offset: ?>>, vector<8xi32>
    }
    scf.reduce 
  }
  return
}

// TEST: run --checked
// Through a view, in a loop, after another buffer of that size has been allocated.
func.func @release(%buffer: memref<4xi32>) {
  memref.dealloc %buffer : memref<4xi32>
  return
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %buffer = memref.alloc() : memref<4xi32>
  %tail = memref.subview %buffer[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  affine.for %i = 0 to 3 {
    %other = memref.alloc() : memref<4xi32>
    affine.store %seven, %tail[%i] : memref<3xi32, strided<[1], offset: 1>> // error: use after free: this buffer was freed on line 4
    vector.print %i : index
    %is_second = arith.cmpi eq, %i, %c1 : index
    scf.if %is_second {
      func.call @release(%buffer) : (memref<4xi32>) -> ()
    }
  }
  return
}
//> 0
//> 1

// -----
func.func @make() -> memref<10xf32> {
  %buffer = memref.alloc() : memref<10xf32> // error: memory leak: 2 buffers allocated here, of 80 bytes in all, are never freed; more leaks from line 8
  return %buffer : memref<10xf32>
}
func.func @main() {
  %a = call @make() : () -> memref<10xf32>
  %b = call @make() : () -> memref<10xf32>
  %d = memref.alloc() : memref<1xi8>
  %c = call @make() : () -> memref<10xf32>
  memref.dealloc %b : memref<10xf32>
  return
}

// -----
// TEST: run --checked --backend=cranelift
func.func @main() {
  %buffer = memref.alloc() : memref<4xi32>
  %any = memref.cast %buffer : memref<4xi32> to memref<*xi32>
  memref.dealloc %any : memref<*xi32>
  memref.dealloc %buffer : memref<4xi32> // error: double free: this buffer was already freed on line 5
  return
}

// -----
memref.global @table : memref<2xi32> = dense<0>
func.func @main() {
  %table = memref.get_global @table : memref<2xi32>
  memref.dealloc %table : memref<2xi32> // error: this buffer is a global, and cannot be freed
  return
}

// -----
// None of this is wrong: addresses come round again, C frees one buffer, a task another, and one is resized.
llvm.func @free(!llvm.ptr)
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  affine.for %i = 0 to 5000 {
    %brief = memref.alloc() : memref<4xi32>
    affine.store %seven, %brief[0] : memref<4xi32>
    memref.dealloc %brief : memref<4xi32>
  }
  %theirs = memref.alloc() : memref<4xi32>
  %address = memref.extract_aligned_pointer_as_index %theirs : memref<4xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  llvm.call @free(%pointer) : (!llvm.ptr) -> ()
  %small = memref.alloc() : memref<1xi32>
  memref.store %seven, %small[%c0] : memref<1xi32>
  %large = memref.realloc %small : memref<1xi32> to memref<9xi32>
  %kept = memref.load %large[%c0] : memref<9xi32>
  %token = async.execute {
    memref.dealloc %large : memref<9xi32>
    async.yield
  }
  return %kept : i32
}
//> 7

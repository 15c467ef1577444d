// TEST: build --emit ptx --cpu sm_75

func.func @main(%n: index, %x: f32, %m: memref<4xf32, strided<[2]>>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    vector.print %x : f32  // error: which a GPU does not have
    gpu.terminator
  }
  return
}

// -----

func.func @main(%n: index, %x: f32, %m: memref<4xf32, strided<[2]>>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    nvvm.cp.async.commit.group  // error: needs 'sm_80' or newer, but the target is 'sm_75'
    gpu.terminator
  }
  return
}

// -----

func.func @main(%n: index, %x: f32, %m: memref<4xf32, strided<[2]>>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.wait  // error: is not lowered
    gpu.terminator
  }
  return
}

// -----

llvm.func @kernel(%x: f32, %p: !llvm.ptr) attributes {nvvm.kernel} {
  %y = llvm.intr.exp(%x) : (f32) -> f32  // error: cannot run on a GPU
  llvm.store %y, %p : f32, !llvm.ptr
  llvm.return
}

// -----

// TEST: opt --lower-to-llvm
func.func @f(%m: memref<4xf32, strided<[2]>>, %x: f32) {
  gpu.memset %m, %x : memref<4xf32, strided<[2]>>, f32  // error: needs elements that follow one another
  return
}

// -----

func.func @f() {
  nvvm.barrier0  // error: is not lowered
  return
}

// -----

// TEST: build --emit ptx
func.func @kernel(%m: memref<4xi300>, %i: index, %x: i300) attributes {nvvm.kernel} {
  memref.store %x, %m[%i] : memref<4xi300>  // error: 'i300' has another size in a GPU's memory than in the host's
  return
}

// -----

llvm.mlir.global @pair() : !llvm.struct<(i24, ptr)> {  // error: cannot hold both addresses and odd integers
  %0 = llvm.mlir.zero : !llvm.struct<(i24, ptr)>
  %1 = llvm.mlir.addressof @pair : !llvm.ptr
  %2 = llvm.insertvalue %1, %0[1] : !llvm.struct<(i24, ptr)>
  llvm.return %2 : !llvm.struct<(i24, ptr)>
}

// -----

func.func @kernel(%i: index, %x: i32) attributes {nvvm.kernel} {
  %m = memref.alloc() : memref<4xi32, #gpu.address_space<workgroup>>  // error: a kernel cannot allocate workgroup memory
  memref.store %x, %m[%i] : memref<4xi32, #gpu.address_space<workgroup>>
  gpu.barrier
  %y = memref.load %m[%i] : memref<4xi32, #gpu.address_space<workgroup>>
  gpu.printf "%d", %y : i32
  return
}

// -----

func.func @kernel(%i: index, %x: i32) attributes {nvvm.kernel} {
  %m = memref.alloca() : memref<4xi32, #gpu.address_space<workgroup>>  // error: a kernel cannot allocate workgroup memory
  memref.store %x, %m[%i] : memref<4xi32, #gpu.address_space<workgroup>>
  gpu.barrier
  %y = memref.load %m[%i] : memref<4xi32, #gpu.address_space<workgroup>>
  gpu.printf "%d", %y : i32
  return
}

// -----

memref.global @ones : memref<4xi32, 3> = dense<1>  // error: in workgroup memory cannot have an initial value

// -----

func.func @kernel(%i: index, %j: index) attributes {nvvm.kernel} {
  %m = memref.alloca() : memref<4xindex, 1>  // error: only in address space 0 or 5, not 1
  memref.store %i, %m[%i] : memref<4xindex, 1>
  %y = memref.load %m[%j] : memref<4xindex, 1>
  gpu.printf "%lld", %y : index
  return
}

// -----

llvm.func @kernel(%s: !llvm.struct<"a", (struct<"a">)>) attributes {nvvm.kernel} {  // error: which holds itself
  llvm.return
}

// Valid input that a pass cannot handle, and says so.

// TEST: opt --lower-to-llvm --allow-unregistered-dialect

func.func @huge(%m: memref<?x?xf32>, %i: index, %pad: f32) {
  %v = vector.transfer_read %m[%i, %i], %pad : memref<?x?xf32>, vector<4096x4096xf32>  // error: past the limit of 1048576 elements
  vector.transfer_write %v, %m[%i, %i] : vector<4096x4096xf32>, memref<?x?xf32>
  return
}

// -----

func.func private @huge(vector<2000000xi1>)  // error: past the limit of 1048576 elements

// -----

func.func @odd(%m: memref<i3>, %x: i3) {
  memref.atomic_rmw addi %x, %m[] : (i3, memref<i3>) -> i3  // error: needs an integer of 8, 16, 32 or 64 bits for 'add', not 'i3'
  return
}

// -----

func.func private @weak() attributes {llvm.linkage = #llvm.linkage<weak>}  // error: has no body, so it cannot have 'weak' linkage

// -----

func.func @open(%c: i1, %m: memref<i1>) {
  "my.region"() ({
    cf.assert %c, "it is false"  // error: cannot become branches inside 'my.region'
    memref.store %c, %m[] : memref<i1>
  }) : () -> ()
  return
}

// -----
// TEST: opt --one-shot-bufferize

func.func @pack(%from: tensor<8xf32>, %to: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %packed = linalg.pack %from inner_dims_pos = [0] inner_tiles = [4] into %to : tensor<8xf32> -> tensor<2x4xf32>  // error: cannot be bufferized
  return %packed : tensor<2x4xf32>
}

// -----
// TEST: build --emit llvm

!endless = !llvm.struct<"a", (i8, array<2 x struct<"b", (struct<"a">)>>)>
llvm.func @same(%v: !endless) -> !endless {  // error: uses the struct "a", which holds itself
  llvm.return %v : !endless
}

// -----
// TEST: build --emit clif

!endless = !llvm.struct<"a", (i8, struct<"a">)>
llvm.func @f(%p: !llvm.ptr, %q: !llvm.ptr) {
  %v = llvm.load %p : !llvm.ptr -> !endless  // error: the Cranelift back end holds at most
  llvm.store %v, %q : !endless, !llvm.ptr
  llvm.return
}

// -----
// TEST: opt --lower-to-llvm

module {
  module {
    %negated = arith.negf %negated : tensor<4xf32>  // error: depends on its own result
  }
}

// -----
// TEST: opt --canonicalize

%a = memref.subview %b[0] [4] [1] : memref<4xf32> to memref<4xf32>
%b = memref.subview %a[0] [4] [1] : memref<4xf32> to memref<4xf32>  // error: depends on its own result

// -----
// TEST: opt --convert-gpu-to-nvvm

gpu.module @kernels {
  gpu.func @f() private(%own: memref<4xf32, #gpu.address_space<private>> {llvm.align = 255 : i64}) {  // error: to be a power of two, not 255
    gpu.return
  }
}

// -----
// TEST: opt --convert-tensor-to-linalg --one-shot-bufferize

func.func @f(%row: tensor<?xf32>, %zero: f32) -> tensor<?xf32> {
  %cropped = tensor.pad %row low[1] high[-3] {  // error: cannot be run with the negative padding -3
  ^element(%i: index):
    tensor.yield %zero : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %cropped : tensor<?xf32>
}

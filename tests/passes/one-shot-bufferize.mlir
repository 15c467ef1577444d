// TEST: opt --one-shot-bufferize=bufferize-function-boundaries

// A tiled loop works in place.
func.func @tiles(%t: tensor<64xf32>, %x: f32) -> tensor<64xf32> {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %r = scf.for %i = %c0 to %c64 step %c8 iter_args(%a = %t) -> tensor<64xf32> {
    %tile = tensor.extract_slice %a[%i] [8] [1] : tensor<64xf32> to tensor<8xf32>
    %new = scf.for %j = %c0 to %c8 step %c8 iter_args(%b = %tile) -> tensor<8xf32> {
      %set = tensor.insert %x into %b[%j] : tensor<8xf32>
      scf.yield %set : tensor<8xf32>
    }
    %next = tensor.insert_slice %new into %a[%i] [8] [1] : tensor<8xf32> into tensor<64xf32>
    scf.yield %next : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}
//> module {
//>   func.func @tiles(%arg0: memref<64xf32, strided<[?], offset: ?>>, %arg1: f32) -> memref<64xf32, strided<[?], offset: ?>> {
//>     %c0 = arith.constant 0 : index
//>     %c8 = arith.constant 8 : index
//>     %c64 = arith.constant 64 : index
//>     %0 = scf.for %arg2 = %c0 to %c64 step %c8 iter_args(%arg3 = %arg0) -> (memref<64xf32, strided<[?], offset: ?>>) {
//>       %subview = memref.subview %arg3[%arg2] [8] [1] : memref<64xf32, strided<[?], offset: ?>> to memref<8xf32, strided<[?], offset: ?>>
//>       %1 = scf.for %arg4 = %c0 to %c8 step %c8 iter_args(%arg5 = %subview) -> (memref<8xf32, strided<[?], offset: ?>>) {
//>         memref.store %arg1, %arg5[%arg4] : memref<8xf32, strided<[?], offset: ?>>
//>         scf.yield %arg5 : memref<8xf32, strided<[?], offset: ?>>
//>       }
//>       scf.yield %arg3 : memref<64xf32, strided<[?], offset: ?>>
//>     }
//>     return %0 : memref<64xf32, strided<[?], offset: ?>>
//>   }
//> }

// -----
// So do threads, on the tensors that they share; an empty one from outside gets a buffer for each.
func.func @threads(%x: f32) -> tensor<2x8xf32> {
  %all = tensor.empty() : tensor<2x8xf32>
  %scratch = tensor.empty() : tensor<8xf32>
  %r = scf.forall (%i) in (2) shared_outs(%o = %all) -> tensor<2x8xf32> {
    %own = linalg.fill ins(%x : f32) outs(%scratch : tensor<8xf32>) -> tensor<8xf32>
    %row = tensor.extract_slice %o[%i, 0] [1, 8] [1, 1] : tensor<2x8xf32> to tensor<8xf32>
    %new = linalg.exp ins(%own : tensor<8xf32>) outs(%row : tensor<8xf32>) -> tensor<8xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %o[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<2x8xf32>
    }
  }
  return %r : tensor<2x8xf32>
}
//> module {
//>   func.func @threads(%arg0: f32) -> memref<2x8xf32> {
//>     %alloc = memref.alloc() {alignment = 64 : i64} : memref<2x8xf32>
//>     %alloc_0 = memref.alloc() {alignment = 64 : i64} : memref<8xf32>
//>     scf.forall (%arg1) in (2) {
//>       %alloc_1 = memref.alloc() {alignment = 64 : i64} : memref<8xf32>
//>       linalg.fill ins(%arg0 : f32) outs(%alloc_1 : memref<8xf32>)
//>       %subview = memref.subview %alloc[%arg1, 0] [1, 8] [1, 1] : memref<2x8xf32> to memref<8xf32, strided<[1], offset: ?>>
//>       linalg.exp ins(%alloc_1 : memref<8xf32>) outs(%subview : memref<8xf32, strided<[1], offset: ?>>)
//>     }
//>     return %alloc : memref<2x8xf32>
//>   }
//> }

// -----
// A read in the other branch needs no copy, and neither does a loop that swaps two tensors.
func.func @no_copies(%c: i1, %n: index, %x: f32) -> tensor<4xf32> {
  %t = tensor.splat %x : tensor<4xf32>
  %u = tensor.empty() : tensor<4xf32>
  %chosen = scf.if %c -> tensor<4xf32> {
    %new = tensor.insert %x into %t[%n] : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %chosen, %b = %u) -> (tensor<4xf32>, tensor<4xf32>) {
    %next = linalg.exp ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
    scf.yield %next, %a : tensor<4xf32>, tensor<4xf32>
  }
  return %r#0 : tensor<4xf32>
}
//> module {
//>   func.func @no_copies(%arg0: i1, %arg1: index, %arg2: f32) -> memref<4xf32> {
//>     %alloc = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
//>     linalg.map outs(%alloc : memref<4xf32>)
//>       (%init: f32) {
//>         linalg.yield %arg2 : f32
//>       }
//>     %alloc_0 = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
//>     %0 = scf.if %arg0 -> (memref<4xf32>) {
//>       memref.store %arg2, %alloc[%arg1] : memref<4xf32>
//>       scf.yield %alloc : memref<4xf32>
//>     } else {
//>       scf.yield %alloc : memref<4xf32>
//>     }
//>     %1:2 = scf.for %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %0, %arg5 = %alloc_0) -> (memref<4xf32>, memref<4xf32>) {
//>       linalg.exp ins(%arg4 : memref<4xf32>) outs(%arg5 : memref<4xf32>)
//>       scf.yield %arg5, %arg4 : memref<4xf32>, memref<4xf32>
//>     }
//>     return %1#0 : memref<4xf32>
//>   }
//> }

// -----
// Only the calls that may write get a copy of a constant.
func.func private @unknown(tensor<2xi8>) -> tensor<2xi8>
func.func private @reader(tensor<2xi8> {bufferization.access = "read"})
func.func @calls() {
  %k = arith.constant dense<[1, 2]> : tensor<2xi8>
  call @forward(%k) : (tensor<2xi8>) -> ()
  %r = call @unknown(%k) : (tensor<2xi8>) -> tensor<2xi8>
  return
}
func.func @forward(%t: tensor<2xi8>) {
  call @reader(%t) : (tensor<2xi8>) -> ()
  return
}
//> module {
//>   memref.global "private" constant @__constant_2xi8 : memref<2xi8> = dense<[1, 2]> {alignment = 64 : i64}
//>   func.func private @unknown(memref<2xi8, strided<[?], offset: ?>>) -> memref<2xi8, strided<[?], offset: ?>>
//>   func.func private @reader(memref<2xi8, strided<[?], offset: ?>> {bufferization.access = "read"})
//>   func.func @calls() {
//>     %0 = memref.get_global @__constant_2xi8 : memref<2xi8>
//>     %cast = memref.cast %0 : memref<2xi8> to memref<2xi8, strided<[?], offset: ?>>
//>     call @forward(%cast) : (memref<2xi8, strided<[?], offset: ?>>) -> ()
//>     %alloc = memref.alloc() {alignment = 64 : i64} : memref<2xi8>
//>     memref.copy %0, %alloc : memref<2xi8> to memref<2xi8>
//>     %cast_0 = memref.cast %alloc : memref<2xi8> to memref<2xi8, strided<[?], offset: ?>>
//>     %1 = call @unknown(%cast_0) : (memref<2xi8, strided<[?], offset: ?>>) -> memref<2xi8, strided<[?], offset: ?>>
//>     return
//>   }
//>   func.func @forward(%arg0: memref<2xi8, strided<[?], offset: ?>>) {
//>     call @reader(%arg0) : (memref<2xi8, strided<[?], offset: ?>>) -> ()
//>     return
//>   }
//> }

// -----
func.func @elementwise(%t: tensor<4xf32>) {
  %0 = arith.negf %t : tensor<4xf32> // error: cannot be bufferized
  return
}

// -----
func.func @still_needed(%s: tensor<4xf32>, %d: tensor<4xf32>) -> tensor<4xf32> {
  %0 = bufferization.materialize_in_destination %s in %d : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32> // error: is read again later
  return %d : tensor<4xf32>
}

// -----
// TEST: opt --one-shot-bufferize=allow-unknown-ops
func.func @partly(%t: tensor<4xf32>, %i: index, %x: f32) -> tensor<4xf32> {
  %0 = arith.negf %t : tensor<4xf32>
  %1 = tensor.insert %x into %0[%i] : tensor<4xf32>
  return %1 : tensor<4xf32>
}
//> module {
//>   func.func @partly(%arg0: tensor<4xf32>, %arg1: index, %arg2: f32) -> tensor<4xf32> {
//>     %0 = arith.negf %arg0 : tensor<4xf32>
//>     %1 = bufferization.to_buffer %0 : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
//>     %alloc = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
//>     memref.copy %1, %alloc : memref<4xf32, strided<[?], offset: ?>> to memref<4xf32>
//>     memref.store %arg2, %alloc[%arg1] : memref<4xf32>
//>     %2 = bufferization.to_tensor %alloc : memref<4xf32> to tensor<4xf32>
//>     return %2 : tensor<4xf32>
//>   }
//> }

// -----
// TEST: opt --one-shot-bufferize=test-analysis-only
func.func @marks(%i: index, %x: f32) -> (tensor<1xf32>, tensor<1xf32>) {
  %t = tensor.from_elements %x : tensor<1xf32>
  %0 = tensor.insert %x into %t[%i] : tensor<1xf32>
  %1 = tensor.insert %x into %t[%i] : tensor<1xf32>
  return %0, %1 : tensor<1xf32>, tensor<1xf32>
}
//> module {
//>   func.func @marks(%arg0: index, %arg1: f32) -> (tensor<1xf32>, tensor<1xf32>) {
//>     %from_elements = tensor.from_elements %arg1 : tensor<1xf32>
//>     %inserted = tensor.insert %arg1 into %from_elements[%arg0] {__inplace_operands_attr__ = ["none", "false", "none"]} : tensor<1xf32>
//>     %inserted_0 = tensor.insert %arg1 into %from_elements[%arg0] {__inplace_operands_attr__ = ["none", "true", "none"]} : tensor<1xf32>
//>     return {__inplace_operands_attr__ = ["true", "true"]} %inserted, %inserted_0 : tensor<1xf32>, tensor<1xf32>
//>   }
//> }

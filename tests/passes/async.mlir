// TEST: opt --async-to-async-runtime --async-runtime-ref-counting --async-runtime-ref-counting-opt
func.func @task(%input: !async.value<i1>) -> !async.token {
  %token = async.execute (%input as %fine: !async.value<i1>) {
    cf.assert %fine, "not fine"
    async.yield
  }
  return %token : !async.token
}
//> module {
//>   func.func @task(%arg0: !async.value<i1>) -> !async.token {
//>     %0 = call @async_execute_fn(%arg0) : (!async.value<i1>) -> !async.token
//>     return %0 : !async.token
//>   }
//>   func.func private @async_execute_fn(%arg0: !async.value<i1>) -> !async.token attributes {passthrough = ["presplitcoroutine"]} {
//>     %0 = async.runtime.create : !async.token
//>     %1 = async.coro.id
//>     %2 = async.coro.begin %1
//>     %3 = async.coro.save %2
//>     async.runtime.resume %2
//>     async.coro.suspend %3, ^bb9, ^bb1, ^bb8
//>   ^bb1:  // pred: ^bb0
//>     %4 = async.coro.save %2
//>     async.runtime.await_and_resume %arg0, %2 : !async.value<i1>
//>     async.coro.suspend %4, ^bb9, ^bb2, ^bb8
//>   ^bb2:  // pred: ^bb1
//>     %5 = async.runtime.is_error %arg0 : !async.value<i1>
//>     cf.cond_br %5, ^bb5, ^bb3
//>   ^bb3:  // pred: ^bb2
//>     %6 = async.runtime.load %arg0 : <i1>
//>     async.runtime.drop_ref %arg0 {count = 1 : i64} : !async.value<i1>
//>     cf.cond_br %6, ^bb4, ^bb6
//>   ^bb4:  // pred: ^bb3
//>     async.runtime.set_available %0 : !async.token
//>     cf.br ^bb7
//>   ^bb5:  // pred: ^bb2
//>     async.runtime.drop_ref %arg0 {count = 1 : i64} : !async.value<i1>
//>     cf.br ^bb6
//>   ^bb6:  // 2 preds: ^bb3, ^bb5
//>     async.runtime.set_error %0 : !async.token
//>     cf.br ^bb7
//>   ^bb7:  // 2 preds: ^bb4, ^bb6
//>     async.coro.free %1, %2
//>     cf.br ^bb9
//>   ^bb8:  // 2 preds: ^bb0, ^bb1
//>     async.coro.free %1, %2
//>     cf.br ^bb9
//>   ^bb9:  // 4 preds: ^bb0, ^bb1, ^bb7, ^bb8
//>     async.coro.end %2
//>     return %0 : !async.token
//>   }
//> }

// -----
// The reference for the first call is needed, as the token is used again; that for the last is not.
func.func private @take(!async.token)
func.func @twice(%token: !async.token, %again: i1) {
  call @take(%token) : (!async.token) -> ()
  cf.cond_br %again, ^more, ^end
^more:
  call @take(%token) : (!async.token) -> ()
  call @take(%token) : (!async.token) -> ()
  cf.br ^end
^end:
  return
}
//> module {
//>   func.func private @take(!async.token)
//>   func.func @twice(%arg0: !async.token, %arg1: i1) {
//>     async.runtime.add_ref %arg0 {count = 1 : i64} : !async.token
//>     call @take(%arg0) : (!async.token) -> ()
//>     cf.cond_br %arg1, ^bb1, ^bb2
//>   ^bb1:  // pred: ^bb0
//>     async.runtime.add_ref %arg0 {count = 1 : i64} : !async.token
//>     call @take(%arg0) : (!async.token) -> ()
//>     call @take(%arg0) : (!async.token) -> ()
//>     cf.br ^bb3
//>   ^bb2:  // pred: ^bb0
//>     async.runtime.drop_ref %arg0 {count = 1 : i64} : !async.token
//>     cf.br ^bb3
//>   ^bb3:  // 2 preds: ^bb1, ^bb2
//>     return
//>   }
//> }

// -----
// TEST: opt --convert-async-to-llvm=use-opaque-pointers=0
func.func @typed(%x: vector<8xf32>, %handle: !async.coro.handle) -> vector<8xf32> {
  %value = async.runtime.create : !async.value<vector<8xf32>>
  async.runtime.store %x, %value : <vector<8xf32>>
  async.runtime.await_and_resume %value, %handle : !async.value<vector<8xf32>>
  %y = async.runtime.load %value : <vector<8xf32>>
  return %y : vector<8xf32>
}
//> module {
//>   func.func private @mlirAsyncRuntimeAwaitValueAndExecute(!llvm.ptr<i8>, !llvm.ptr<i8>, !llvm.ptr<func<void (ptr<i8>)>>)
//>   llvm.func @__resume(%arg0: !llvm.ptr<i8>) attributes {sym_visibility = "private"} {
//>     llvm.intr.coro.resume %arg0 : !llvm.ptr<i8>
//>     llvm.return
//>   }
//>   func.func private @mlirAsyncRuntimeGetValueStorage(!llvm.ptr<i8>) -> !llvm.ptr<i8>
//>   func.func private @mlirAsyncRuntimeCreateValue(i64) -> !llvm.ptr<i8>
//>   func.func @typed(%arg0: vector<8xf32>, %arg1: !llvm.ptr<i8>) -> vector<8xf32> {
//>     %0 = llvm.mlir.null : !llvm.ptr<vector<8xf32>>
//>     %1 = llvm.getelementptr %0[1] : (!llvm.ptr<vector<8xf32>>) -> !llvm.ptr<vector<8xf32>>
//>     %2 = llvm.ptrtoint %1 : !llvm.ptr<vector<8xf32>> to i64
//>     %3 = call @mlirAsyncRuntimeCreateValue(%2) : (i64) -> !llvm.ptr<i8>
//>     %4 = call @mlirAsyncRuntimeGetValueStorage(%3) : (!llvm.ptr<i8>) -> !llvm.ptr<i8>
//>     %5 = llvm.bitcast %4 : !llvm.ptr<i8> to !llvm.ptr<vector<8xf32>>
//>     llvm.store %arg0, %5 {alignment = 16 : i64} : !llvm.ptr<vector<8xf32>>
//>     %6 = llvm.mlir.addressof @__resume : !llvm.ptr<func<void (ptr<i8>)>>
//>     call @mlirAsyncRuntimeAwaitValueAndExecute(%3, %arg1, %6) : (!llvm.ptr<i8>, !llvm.ptr<i8>, !llvm.ptr<func<void (ptr<i8>)>>) -> ()
//>     %7 = call @mlirAsyncRuntimeGetValueStorage(%3) : (!llvm.ptr<i8>) -> !llvm.ptr<i8>
//>     %8 = llvm.bitcast %7 : !llvm.ptr<i8> to !llvm.ptr<vector<8xf32>>
//>     %9 = llvm.load %8 {alignment = 16 : i64} : !llvm.ptr<vector<8xf32>>
//>     return %9 : vector<8xf32>
//>   }
//> }

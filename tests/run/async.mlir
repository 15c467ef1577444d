// TEST: run
// Awaits and failed assertions inside control flow, and nothing left allocated on any path.
memref.global "private" @frames : memref<i64> = dense<0>
llvm.func @mlirAlignedAlloc(i64, i64) -> !llvm.ptr
llvm.func @mlirAlignedFree(!llvm.ptr)
func.func private @terrace_async_live_objects() -> i64

// Only frames are allocated here, so these two count them.
llvm.func @aligned_alloc(%alignment: i64, %size: i64) -> !llvm.ptr attributes {no_inline} {
  %frames = memref.get_global @frames : memref<i64>
  %one = arith.constant 1 : i64
  %before = memref.atomic_rmw addi %one, %frames[] : (i64, memref<i64>) -> i64
  %memory = llvm.call @mlirAlignedAlloc(%alignment, %size) : (i64, i64) -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}
llvm.func @free(%memory: !llvm.ptr) attributes {no_inline} {
  %frames = memref.get_global @frames : memref<i64>
  %less = arith.constant -1 : i64
  %before = memref.atomic_rmw addi %less, %frames[] : (i64, memref<i64>) -> i64
  llvm.call @mlirAlignedFree(%memory) : (!llvm.ptr) -> ()
  llvm.return
}

func.func @print_live() {
  %objects = call @terrace_async_live_objects() : () -> i64
  %frames = memref.get_global @frames : memref<i64>
  %count = memref.load %frames[] : memref<i64>
  %both = vector.from_elements %objects, %count : vector<2xi64>
  vector.print %both : vector<2xi64>
  return
}

async.func @doubled(%value: !async.value<index>) -> (!async.token, !async.value<index>) {
  %x = async.await %value : !async.value<index>
  %twice = arith.addi %x, %x : index
  return %twice : index
}

// Sums the even numbers below 6. The task for %bad_inner fails, and so does the sum on reaching %bad_outer.
func.func @sum(%bad_inner: index, %bad_outer: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %start = async.execute { async.yield }
  %token, %sum = async.execute [%start] -> !async.value<index> {
    %total, %last = scf.for %i = %c0 to %c6 step %c1 iter_args(%so_far = %c0, %previous = %start) -> (index, !async.token) {
      %done, %value = async.execute [%previous] -> !async.value<index> {
        %fine = arith.cmpi ne, %i, %bad_inner : index
        cf.assert %fine, "inner"
        async.yield %i : index
      }
      %rest = arith.remui %i, %c2 : index
      %is_even = arith.cmpi eq, %rest, %c0 : index
      %next = scf.if %is_even -> index {
        %fine = arith.cmpi ne, %i, %bad_outer : index
        cf.assert %fine, "outer"
        %x = async.await %value : !async.value<index>
        %more = arith.addi %so_far, %x : index
        scf.yield %more : index
      } else {
        scf.yield %so_far : index
      }
      %kept = arith.select %is_even, %previous, %done : !async.token
      scf.yield %next, %kept : index, !async.token
    }
    async.await %last : !async.token
    async.yield %total : index
  }
  %called, %twice = async.call @doubled(%sum) : (!async.value<index>) -> (!async.token, !async.value<index>)
  %group = async.create_group %c2 : !async.group
  %first = async.add_to_group %start, %group : !async.token
  %second = async.add_to_group %twice, %group : !async.value<index>
  %after = async.execute {
    async.await_all %group
    async.yield
  }
  async.runtime.await %after : !async.token
  async.runtime.await %token : !async.token
  async.runtime.await %called : !async.token
  %e0 = async.runtime.is_error %start : !async.token
  %e1 = async.runtime.is_error %token : !async.token
  %e2 = async.runtime.is_error %twice : !async.value<index>
  %e3 = async.runtime.is_error %group : !async.group
  %e4 = async.runtime.is_error %after : !async.token
  %errors = vector.from_elements %e0, %e1, %e2, %e3, %e4 : vector<5xi1>
  vector.print %errors : vector<5xi1>
  scf.if %e2 {
  } else {
    %x = async.await %twice : !async.value<index>
    %y = arith.addi %x, %second : index
    vector.print %y : index
  }
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %never = arith.constant 99 : index
  // The counts do see what is alive.
  %gate = async.runtime.create : !async.token
  %held = async.execute [%gate] { async.yield }
  call @print_live() : () -> ()
  async.runtime.set_available %gate : !async.token
  async.await %held : !async.token
  call @sum(%never, %never) : (index, index) -> ()
  call @sum(%c3, %never) : (index, index) -> ()
  call @sum(%never, %c2) : (index, index) -> ()
  call @print_live() : () -> ()
  return
}
//> ( 2, 1 )
//> ( 0, 0, 0, 0, 0 )
//> 13
//> ( 0, 1, 1, 1, 1 )
//> ( 0, 1, 1, 1, 1 )
//> ( 0, 0 )

// -----
// Values of any type, buffers that are aligned in a frame, and a task that nothing waits for.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %token, %values:3 = async.execute -> (!async.value<vector<2x16xf32>>, !async.value<memref<*xindex>>, !async.value<index>) {
    %local = memref.alloca() {alignment = 256} : memref<4xindex>
    memref.store %c9, %local[%c1] : memref<4xindex>
    %child = async.execute {
      %x = memref.load %local[%c1] : memref<4xindex>
      memref.store %x, %local[%c0] : memref<4xindex>
      async.yield
    }
    async.await %child : !async.token
    %x = memref.load %local[%c0] : memref<4xindex>
    %heap = memref.alloc() : memref<1xindex>
    memref.store %x, %heap[%c0] : memref<1xindex>
    %unranked = memref.cast %heap : memref<1xindex> to memref<*xindex>
    %address = memref.extract_aligned_pointer_as_index %local : memref<4xindex> -> index
    %wide = arith.constant dense<1.5> : vector<2x16xf32>
    async.yield %wide, %unranked, %address : vector<2x16xf32>, memref<*xindex>, index
  }
  %last = async.execute (%values#0 as %wide: !async.value<vector<2x16xf32>>, %values#1 as %unranked: !async.value<memref<*xindex>>,
                         %values#2 as %address: !async.value<index>) {
    %lane = vector.extract %wide[1, 15] : f32 from vector<2x16xf32>
    vector.print %lane : f32
    %heap = memref.cast %unranked : memref<*xindex> to memref<1xindex>
    %x = memref.load %heap[%c0] : memref<1xindex>
    vector.print %x : index
    %c256 = arith.constant 256 : index
    %misalignment = arith.remui %address, %c256 : index
    vector.print %misalignment : index
    async.yield
  }
  return
}
//> 1.5
//> 9
//> 0

// -----
// A task sees a tensor as it was at its launch, though the function goes on to update it and to return.
func.func private @launch(%gate: !async.token, %x: f32) -> !async.token {
  %c0 = arith.constant 0 : index
  %before = tensor.from_elements %x, %x : tensor<2xf32>
  %token = async.execute [%gate] {
    %own = arith.addf %before, %before : tensor<2xf32>
    %element = tensor.extract %own[%c0] : tensor<2xf32>
    vector.print %element : f32
    async.yield
  }
  %seven = arith.constant 7.0 : f32
  %after = tensor.insert %seven into %before[%c0] : tensor<2xf32>
  %doubled = arith.addf %after, %after : tensor<2xf32>
  %element = tensor.extract %doubled[%c0] : tensor<2xf32>
  vector.print %element : f32
  return %token : !async.token
}
func.func @main() {
  %gate = async.runtime.create : !async.token
  %x = arith.constant 2.0 : f32
  %token = call @launch(%gate, %x) : (!async.token, f32) -> !async.token
  async.runtime.set_available %gate : !async.token
  async.await %token : !async.token
  return
}
//> 14
//> 4

// -----
// TEST: run --backend cranelift
func.func @main() {
  %no = arith.constant false
  %token = async.execute {
    cf.assert %no, "never true"
    async.yield
  }
  async.await %token : !async.token // error: a task that this waits for has failed
  return
}

// -----
func.func @main() {
  %token, %value = async.execute -> !async.value<tensor<2xf32>> { // error: cannot pass a tensor
    %ones = arith.constant dense<1.0> : tensor<2xf32>
    async.yield %ones : tensor<2xf32>
  }
  return
}

// -----
func.func @launch(%size: index, %gate: !async.token) {
  %token = async.execute {
    %buffer = memref.alloca(%size) : memref<?xindex> // error: has no constant size
    async.await %gate : !async.token
    %address = memref.extract_aligned_pointer_as_index %buffer : memref<?xindex> -> index
    vector.print %address : index
    async.yield
  }
  return
}
func.func @main() {
  return
}

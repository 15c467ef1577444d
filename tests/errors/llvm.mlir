// TEST: opt
llvm.func @f(!llvm.ptr<void>)  // error: cannot have elements of the type '!llvm.void'

// -----
llvm.func @f(!llvm.ptr<token, 1>)  // error: cannot have elements of the type '!llvm.token'

// -----
llvm.func @f(!llvm.struct<(label)>)  // error: a struct cannot hold '!llvm.label'

// -----
llvm.func @f(!llvm.struct<"s", (i8)>, !llvm.struct<"s", (i16)>)  // error: already has another definition

// -----
llvm.func @f(!llvm.struct<"s">)  // error: needs its fields

// -----
llvm.func @f(index)  // error: needs types that LLVM has, unlike 'index'

// -----
llvm.func private @f()  // error: has no body, so its linkage is

// -----
llvm.func @f(f64 {llvm.nonnull})  // error: cannot describe a value of 'f64'

// -----
llvm.func @f() -> (!llvm.ptr {llvm.sret = i8})  // error: cannot describe a result

// -----
llvm.func @f() {
  %0 = llvm.mlir.null : i32  // error: needs 'res' to be an LLVM pointer, not 'i32'
  llvm.return
}

// -----
llvm.func @f() {
  %0 = llvm.mlir.constant(2.0 : f64) : f32  // error: which is not one of 'f32'
  llvm.return
}

// -----
llvm.func @f() {
  %0 = llvm.mlir.addressof @nowhere : !llvm.ptr  // error: '@nowhere', which is not defined
  llvm.return
}

// -----
llvm.mlir.global @g() : i64
llvm.func @f() {
  %0 = llvm.mlir.addressof @g : !llvm.ptr<i8>  // error: needs what it points to to be 'i64'
  llvm.return
}

// -----
llvm.func @f(%p: !llvm.ptr<i8>) {
  %0 = "llvm.load"(%p) : (!llvm.ptr<i8>) -> i64  // error: needs the element's type to be 'i8'
  llvm.return
}

// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr  // error: needs an element type
  llvm.return
}

// -----
llvm.func @f(%p: !llvm.ptr, %i: i32) {
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)>  // error: needs index 1 to be a constant
  llvm.return
}

// -----
llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i24  // error: is atomic, so it needs an integer
  llvm.return
}

// -----
llvm.func @f(%s: !llvm.array<2 x i8>) {
  %0 = llvm.extractvalue %s[2] : !llvm.array<2 x i8>  // error: has no member at [2]
  llvm.return
}

// -----
llvm.func @f(%v: vector<2xi8>) {
  %0 = llvm.shufflevector %v, %v [4] : vector<2xi8>  // error: -1 or below 4
  llvm.return
}

// -----
llvm.func @f(%i: i64) {
  %0 = llvm.bitcast %i : i64 to !llvm.ptr  // error: cannot cast between a pointer and something else
  llvm.return
}

// -----
llvm.func @g(i8)
llvm.func @f(%i: i64) {
  llvm.call @g(%i) : (i64) -> ()  // error: but its callee has '!llvm.func<void (i8)>'
  llvm.return
}

// -----
llvm.func @g(...)
llvm.func @f(%i: i64) {
  llvm.call @g(%i) : (i64) -> ()  // error: calls a variadic function
  llvm.return
}

// -----
llvm.func @f() {
  llvm.mlir.global @inner() : i8  // error: must stand directly inside a module
  llvm.return
}

// -----
llvm.func @f() -> i8 {
  llvm.return  // error: needs an operand
}

// -----
llvm.mlir.global @g("abc") : !llvm.array<2 x i8>  // error: needs the type '!llvm.array<3 x i8>'

// -----
module attributes {llvm.data_layout = "e-i64:12"} {}  // error: the entry "i64:12" is not valid

// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<[32, 64, 32]> : vector<3xi64>>} {}  // error: the preferred alignment cannot be below

// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<index = "wide">} {}  // error: must be a number of bits

// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}  // error: must be "big" or "little"

// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32, index = 64>} {}  // error: has the key index twice

// -----

"llvm.func"() <{sym_name = "f", function_type = !llvm.func<tensor<2xf32> ()>}> ({}) : () -> ()  // error: returns 'tensor<2xf32>', which LLVM does not have

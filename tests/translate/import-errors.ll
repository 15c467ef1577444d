// TEST: translate --import-llvm

@g = global i32 1.5 // error: expected a value of the type 'i32', but found '1.5'

// -----

@g = global float 0.1 // error: expected a value of the type 'f32'

// -----

@g = global [2 x i8] c"abc" // error: does not have the type

// -----

@g = global { i8, i8 } { i8 1 } // error: does not have the type

// -----

@g = global ptr @missing // error: '@missing' is not defined

// -----

@g = global i8 0
@g = global i8 1 // error: '@g' is defined twice

// -----

@g = global i8 0, align 3 // error: an alignment that is a power of two

// -----

@g = global i8 0 i8 1 // error: expected the next definition

// -----

@g = global [1 x i8] c"a // error: a string that is never closed

// -----

%a = type { %b }
%b = type { [2 x %a] } // error: '%a' contains itself

// -----

@g = external global <2 x {}> // error: a vector holds integers, floats or pointers

// -----

target datalayout = "i32:7" // error: in this data layout

// -----

module { // error: this '{' is never closed

// -----

func.func @f() // error: expected a function, a global, a type, attributes or metadata

// -----

!0 = !{!1} // error: '!1' is not defined

// -----

define void @f() {
  %x = add i8 1, 2
} // error: expected an instruction, but found '}'

// -----

define i8 @f() {
  ret i8 %x // error: '%x' is not defined in this function
}

// -----

define void @f() {
  br label %gone // error: '%gone' is not defined in this function
}

// -----

define i8 @f(i16 %x) {
  ret i8 %x // error: this value has the type 'i8' here
}

// -----

define i8 @f(i8) {
  %1 = add i8 %0, 1 // error: this needs 2 or more
  ret i8 %1
}

// -----

define i8 @f() {
  %x = add i8 %x, 1 // error: '%x' is not defined on every path
  ret i8 %x
}

// -----

define i8 @f() {
  br label %end
end:
  %x = phi i8 [ 1, %end ] // error: needs a value for each block that leads to it
  ret i8 %x
}

// -----

define void @f(float %x) {
  %y = add float %x, %x // error: 'llvm.add'
  ret void
}

// -----

define void @f(ptr %p, i32 %i) {
  %q = getelementptr { i8 }, ptr %p, i32 0, i32 %i // error: this index picks no member
  ret void
}

// -----

define void @f(ptr %p) {
  call void (i8) %p(i16 1) // error: the arguments do not fit the type
  ret void
}

// -----

define void @f(i8 %x, i1 %poison) {
  %y = call i8 @llvm.abs.i8(i8 %x, i1 %poison) // error: no constant that 'is_int_min_poison' can be
  ret void
}

// -----

define void @f() {
  callbr void asm "", ""() to label %end [] // error: no op for 'callbr'
end:
  ret void
}

// -----

define void @f() prefix i8 1 { // error: no place for prefix data
  ret void
}

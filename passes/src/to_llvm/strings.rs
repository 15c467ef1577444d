//! Text that a program holds as constant C strings.

use terrace_dialect_llvm::{self as llvm, ArrayType, GepFlags, Linkage, build};
use terrace_ir::{Attr, Builder, Context, Name, Type, Value};

use super::ToLlvm;

/// The type of a C string with this text, and its bytes.
pub(super) fn c_string(ctx: &Context, text: &[u8]) -> (Type, Vec<u8>) {
    (ArrayType::get(ctx, text.len() as u64 + 1, Type::I8), [text, &[0]].concat())
}

pub(super) fn define_constant(b: &mut Builder<'_>, name: Name, ty: Type, value: Attr) {
    let (ctx, global) = (b.ctx, llvm::Global::build(b, name, Linkage::Private, ty));
    global.set_constant(ctx, b, true);
    global.set_value(ctx, b, Some(value));
}

/// The address of a new C string, whose name starts with `stem`.
pub(super) fn string_address(cv: &mut ToLlvm<'_, '_>, stem: &str, text: &[u8]) -> Value {
    let (ctx, pointer) = (cv.ctx, cv.types.pointer);
    let (ty, bytes) = c_string(ctx, text);
    let value = ctx.dense_from_bytes(ctx.tensor_type(&[bytes.len() as i64], Type::I8), bytes);
    let value = value.expect("there is a byte for each element");
    let name = cv.cx.define_unique(stem, |b, name| define_constant(b, name, ty, value));
    let address = llvm::AddressOf::emit(cv, pointer, name);
    build::gep(cv, ty, address, &[0.into()], GepFlags::NONE)
}

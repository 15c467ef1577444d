//! Text that a program holds as constant C strings.

use std::fmt::Write;

use terrace_dialect_llvm::{self as llvm, ArrayType, GepFlags, Linkage, build};
use terrace_ir::{Attr, Builder, Context, Name, Type, Value};

use super::ToLlvm;
use crate::PassContext;

/// The type of a C string with this text, and its bytes.
pub(super) fn c_string(ctx: &Context, text: &[u8]) -> (Type, Vec<u8>) {
    (ArrayType::get(ctx, text.len() as u64 + 1, Type::I8), [text, &[0]].concat())
}

pub(super) fn define_constant(b: &mut Builder<'_>, name: Name, ty: Type, value: Attr) {
    let (ctx, global) = (b.ctx, llvm::Global::build(b, name, Linkage::Private, ty));
    global.set_constant(ctx, b, true);
    global.set_value(ctx, b, Some(value));
}

/// The symbol of a C string. Its name spells out the text, so all functions share one without a table.
pub(super) fn shared_text(cx: &mut PassContext<'_>, text: &[u8]) -> Name {
    let (ctx, mut name) = (cx.ctx, String::from("terrace_text_"));
    for &byte in text {
        let _ = if byte.is_ascii_alphanumeric() { name.write_char(byte.into()) } else { write!(name, "_{byte:02x}") };
    }
    let name = ctx.name(&name);
    cx.declare(name, |b| {
        let (ty, bytes) = c_string(ctx, text);
        define_constant(b, name, ty, ctx.name_from_bytes(&bytes).into());
    });
    name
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

//! `vector.print`, as calls of the runtime.

use terrace_dialect_llvm::{self as llvm, FuncType, Linkage, build};
use terrace_dialects::arith::{ExtSI, ExtUI};
use terrace_dialects::vector::{Print, Punctuation};
use terrace_ir::{Builder, Type, Value};

use super::elements::{converted_shape, read};
use crate::to_llvm::elementwise::check_unrolled;
use crate::to_llvm::strings::string_address;
use crate::to_llvm::{ToLlvm, call_external};
use crate::{Converted, Failure};

pub(super) fn print(cv: &mut ToLlvm<'_, '_>, op: Print) -> Converted {
    let ctx = cv.ctx;
    if let Some(source) = op.source(cv) {
        let (ty, element) = (cv.type_of(source), cv.type_of(source).element_or_self(ctx));
        let has_printer =
            element.is_int_or_index(ctx) || matches!(element, Type::F16 | Type::BF16 | Type::F32 | Type::F64);
        if element.is_float(ctx) && element.scalar_width(ctx) > Some(64) {
            let error = cv.error(op, format!("cannot print '{}', which is wider than f64", element.display(ctx)));
            return Err(error.with_help("narrow it with 'arith.truncf' first").into());
        }
        if !has_printer || ty.is_scalable(ctx) {
            return Err(Failure::NoMatch);
        }
        let shape = if ty == element { &[] } else { converted_shape(cv, source) };
        check_unrolled(cv, op, shape)?;
        let value = cv.value(source)?;
        print_value(cv, value, shape, element);
    }
    match op.string_literal(ctx, cv) {
        Some(text) => {
            let start = string_address(cv, "vector_print_str", text.as_bytes(ctx));
            call_external(cv, "printString", None, &[start]);
        }
        None => print_punctuation(cv, op.punctuation(ctx, cv)),
    }
    cv.erase(op);
    Ok(())
}

fn print_punctuation(cv: &mut ToLlvm<'_, '_>, punctuation: Punctuation) {
    let function = match punctuation {
        Punctuation::None => return,
        Punctuation::NewLine => "printNewline",
        Punctuation::Comma => "printComma",
        Punctuation::Open => "printOpen",
        Punctuation::Close => "printClose",
    };
    call_external(cv, function, None, &[]);
}

/// `element` is the type that the numbers had before conversion.
fn print_value(cv: &mut ToLlvm<'_, '_>, value: Value, shape: &[i64], element: Type) {
    let Some((&count, inner)) = shape.split_first() else { return print_number(cv, value, element) };
    for index in 0..count {
        print_punctuation(cv, if index == 0 { Punctuation::Open } else { Punctuation::Comma });
        let part = read(cv, value, &[index.into()]);
        print_value(cv, part, inner, element);
    }
    print_punctuation(cv, Punctuation::Close);
}

fn print_number(cv: &mut ToLlvm<'_, '_>, value: Value, ty: Type) {
    let (function, argument) = match ty {
        Type::F32 => ("printF32", value),
        Type::F64 => ("printF64", value),
        Type::F16 => ("printF16", llvm::Bitcast::emit(cv, Type::I16, value)),
        Type::BF16 => ("printBF16", llvm::Bitcast::emit(cv, Type::I16, value)),
        _ => {
            let is_unsigned = ty == Type::INDEX || ty.is_unsigned_int(cv.ctx);
            let argument = match cv.type_of(value).int_width(cv.ctx).unwrap_or(64) {
                width @ 65.. => return print_wide(cv, value, width, !is_unsigned),
                64 => value,
                // True is 1, not -1.
                width if is_unsigned || width == 1 => ExtUI::emit(cv, Type::I64, value),
                _ => ExtSI::emit(cv, Type::I64, value),
            };
            (if is_unsigned { "printU64" } else { "printI64" }, argument)
        }
    };
    call_external(cv, function, None, &[argument]);
}

/// The runtime reads a wide integer from memory. A function of its own holds that, so a loop does not grow the stack.
fn print_wide(cv: &mut ToLlvm<'_, '_>, value: Value, width: u32, signed: bool) {
    const RUNTIME: &str = "terrace_print_int";
    let (ctx, pointer, loc) = (cv.ctx, cv.types.pointer, cv.loc);
    let name = format!("__terrace_print_{}{width}", if signed { 'i' } else { 'u' });
    let signature = FuncType(FuncType::of(ctx, None, &[cv.type_of(value)]));
    let fill = |b: &mut Builder<'_>, arguments: &[Value]| {
        let words = build::int(b, Type::I64, width.div_ceil(64).into());
        let memory = build::alloca(b, pointer, Type::I64, words, Some(16));
        llvm::Store::build(b, arguments[0], memory);
        let [bits, signed] = [width.into(), signed.into()].map(|number| build::int(b, Type::I64, number));
        build::call(b, ctx.name(RUNTIME), None, &[memory, bits, signed]);
        llvm::Return::build(b, None);
    };
    cv.cx.declare(ctx.name(RUNTIME), |b| _ = build::declare(b, RUNTIME, None, &[pointer, Type::I64, Type::I64]));
    cv.cx.declare(ctx.name(&name), |b| {
        b.loc = loc;
        build::define(b, &name, signature, fill).set_linkage(ctx, b, Linkage::Internal);
    });
    build::call(cv, ctx.name(&name), None, &[value]);
}

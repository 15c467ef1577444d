//! Splits each function that uses `llvm.intr.coro.*` into ordinary ones, which share a frame.
//!
//! The function itself runs up to its first suspension. `NAME.resume` is a copy that starts with a switch on the state in
//! the frame, and `NAME.destroy` marks that state and calls it. A handle is the address of the frame.

mod frame;
mod spills;
mod split;

use terrace_dialect_llvm::{self as llvm, IntPredicate, PointerType, build};
use terrace_ir::{Body, Builder, Context, InsertPoint, Op, Result, SymbolTable, Type, symbol_name};

/// The name of a coroutine intrinsic without its prefix and its types, such as `begin`.
fn intrinsic<'c>(ctx: &'c Context, body: &Body, op: Op) -> Option<&'c str> {
    let name = match body.cast::<llvm::CallIntrinsic>(op) {
        Some(call) => call.intrin(ctx, body).as_str(ctx).strip_prefix("llvm.coro.")?,
        None => body.def(op).name.strip_prefix("llvm.intr.coro.")?,
    };
    Some(name.strip_suffix(".i64").or(name.strip_suffix(".i32")).unwrap_or(name))
}

/// The intrinsics of this name, in the order of the text.
fn find(b: &Builder<'_>, name: &str) -> Vec<Op> {
    let mut found = b.nested_ops(b.root());
    found.retain(|&op| intrinsic(b.ctx, b, op) == Some(name));
    found
}

/// Replaces an op that has at most one result by a constant.
fn replace_by_int(b: &mut Builder<'_>, op: Op, number: i64) {
    b.move_before(op);
    let constants: Vec<_> = b.result_types(op).into_iter().map(|ty| build::int(b, ty, number)).collect();
    b.replace(op, &constants);
}

fn has_intrinsics(ctx: &Context, body: &Body) -> bool {
    body.is::<llvm::Func>(body.root()) && body.ops_created_from(0).any(|op| intrinsic(ctx, body, op).is_some())
}

/// The module without coroutines, unless it has none.
pub(crate) fn split_all(ctx: &Context, module: &Body) -> Result<Option<Body>> {
    if !module.isolated_ops().into_iter().any(|op| has_intrinsics(ctx, module.open(op).0)) {
        return Ok(None);
    }
    let mut module = module.clone();
    let mut symbols = SymbolTable::new(ctx, &module, module.root());
    for function in module.isolated_ops() {
        let Some(name) = symbol_name(ctx, &module, function).filter(|_| has_intrinsics(ctx, module.open(function).0))
        else {
            continue;
        };
        let names = ["resume", "destroy"].map(|part| {
            let fresh = symbols.fresh_name(ctx, &format!("{}.{part}", name.as_str(ctx)));
            symbols.insert(fresh, function);
            fresh
        });
        let parts = module.edit_inner(function, |body| {
            let b = &mut Builder::at_root(ctx, body);
            lower_handle_ops(b)?;
            split::split(b, names)
        })?;
        let place = InsertPoint::after(&module, function);
        for part in parts {
            let part = module.adopt(part);
            module.insert(part, place);
        }
    }
    Ok(Some(module))
}

/// Lowers what any function may do with a handle.
fn lower_handle_ops(b: &mut Builder<'_>) -> Result<()> {
    let (ctx, pointer) = (b.ctx, PointerType::opaque(b.ctx));
    for op in b.nested_ops(b.root()) {
        let Some(name) = intrinsic(ctx, b, op) else { continue };
        b.move_before(op);
        let result = match (name, b.operands(op), b.results(op).len()) {
            ("resume" | "destroy", &[handle], 0) => {
                let field = frame::field(b, handle, if name == "resume" { frame::RESUME } else { frame::DESTROY });
                let function = llvm::Load::emit(b, pointer, field);
                build::call_indirect(b, function, None, &[handle]);
                None
            }
            ("done", &[handle], 1) => {
                let field = frame::field(b, handle, frame::RESUME);
                let (function, null) = (llvm::Load::emit(b, pointer, field), llvm::Zero::emit(b, pointer));
                Some(llvm::ICmp::emit(b, function, null, IntPredicate::Eq))
            }
            ("promise", &[address, alignment, is_promise], 1) => {
                let alignment = b.constant_int(ctx, alignment).and_then(|alignment| u32::try_from(alignment).ok());
                let alignment = alignment.ok_or_else(|| b.error(op, "needs a constant alignment"))?;
                let offset = frame::HEADER_BYTES.next_multiple_of(alignment.max(1).into()) as i64;
                let [back, forth] = [-offset, offset].map(|offset| build::int(b, Type::I64, offset));
                let offset = llvm::Select::emit(b, is_promise, back, forth);
                Some(build::gep(b, Type::I8, address, &[offset.into()], llvm::GepFlags::NONE))
            }
            _ => continue,
        };
        b.replace(op, result.as_slice());
    }
    Ok(())
}

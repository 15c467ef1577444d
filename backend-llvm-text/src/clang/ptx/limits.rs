//! What a GPU cannot run.

use terrace_dialect_llvm::nvvm::MemorySpace;
use terrace_dialect_llvm::{self as llvm, PointerType, intr};
use terrace_ir::decl::OpType;
use terrace_ir::{Body, Context, Diagnostic, Op, Result, Symbols, bail};

use crate::export::is_import;

const SHARED: u32 = MemorySpace::Shared as u32;

/// The functions that the driver gives to every kernel.
const DRIVER_FUNCTIONS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// Whether LLVM would call a C library for the op. Its own remainder of floats is not exact.
fn needs_library(body: &Body, op: Op) -> bool {
    let library = [
        intr::Acos::def,
        intr::Asin::def,
        intr::Atan::def,
        intr::Atan2::def,
        intr::Cos::def,
        intr::Cosh::def,
        intr::Exp::def,
        intr::Exp2::def,
        intr::Exp10::def,
        intr::Log::def,
        intr::Log10::def,
        intr::Log2::def,
        intr::Pow::def,
        intr::PowI::def,
        intr::Sin::def,
        intr::Sinh::def,
        intr::SinCos::def,
        intr::Tan::def,
        intr::Tanh::def,
        llvm::FRem::def,
    ];
    library.iter().any(|def| def() == body.def(op))
}

pub(super) fn check(ctx: &Context, module: &Body) -> Result<()> {
    let (symbols, mut outcome) = (Symbols::new(ctx, module, module.root()), Ok(()));
    let layouts = [llvm::DataLayout::default(), llvm::DataLayout::of(ctx, module)];
    let check = |body: &Body, op: Op| {
        if let Some(ty) = body.cast::<llvm::Gep>(op).map(|gep| gep.element_type(ctx, body))
            && layouts[0].size(ctx, ty) != layouts[1].size(ctx, ty)
        {
            bail!(body.loc(op), "'{}' has another size in a GPU's memory than in the host's", ty.display(ctx));
        }
        if needs_library(body, op) {
            let help = "PTX has no such instruction; Terrace expands the op of the 'math' or 'arith' dialect instead";
            return Err(body.error(op, "cannot run on a GPU").with_help(help));
        }
        check_allocation(ctx, body, op)?;
        check_shared_global(ctx, body, op)?;
        for name in body.properties(op).iter().flatten().filter_map(|attr| attr.as_symbol(ctx)) {
            let text = name.as_str(ctx);
            let is_shared = |op| {
                module.cast::<llvm::Global>(op).is_some_and(|global| global.addr_space(ctx, module) == SHARED.into())
            };
            let is_missing = symbols.get(name).is_some_and(|op| is_import(ctx, module, op) && !is_shared(op));
            if is_missing && !text.starts_with("llvm.") && !DRIVER_FUNCTIONS.contains(&text) {
                let error = Diagnostic::error(body.loc(op), format!("this needs '@{text}', which a GPU does not have"));
                return Err(
                    error.with_help("a kernel can use only what its 'gpu.module' defines; it prints with 'gpu.printf'")
                );
            }
        }
        Ok(())
    };
    module.walk_deep(&mut |body, op| {
        if outcome.is_ok() {
            outcome = check(body, op);
        }
    });
    outcome
}

/// The stack is in local memory and the heap in global memory, whatever space the program asks for.
fn check_allocation(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let source = if body.is::<llvm::AddrSpaceCast>(op) { body.defining_op(body.operand(op, 0)) } else { Some(op) };
    let is_malloc = |call: llvm::Call| call.callee(ctx, body).is_some_and(|name| name.as_str(ctx) == "malloc");
    let real = match source {
        Some(source) if body.is::<llvm::Alloca>(source) => MemorySpace::Local,
        Some(source) if body.cast::<llvm::Call>(source).is_some_and(is_malloc) => MemorySpace::Global,
        _ => return Ok(()),
    };
    let pointer = body.results(op).next().and_then(|result| PointerType::cast(ctx, body.type_of(result)));
    match pointer.map_or(0, |pointer| pointer.address_space(ctx)) {
        SHARED => Err(Diagnostic::error(body.loc(op), "a kernel cannot allocate workgroup memory")
            .with_help("use a 'workgroup' buffer of the kernel, a 'memref.global' or 'gpu.dynamic_shared_memory'")),
        space if space != 0 && space != real as u32 => {
            bail!(body.loc(op), "a kernel can allocate this only in address space 0 or {}, not {space}", real as u32)
        }
        _ => Ok(()),
    }
}

fn check_shared_global(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (body, op) = body.open(op);
    let Some(global) = body.cast::<llvm::Global>(op).filter(|it| it.addr_space(ctx, body) == SHARED.into()) else {
        return Ok(());
    };
    let is_blank = |op| body.is::<llvm::Undef>(op) || body.is::<llvm::Poison>(op) || body.is::<llvm::Return>(op);
    let is_blank_value =
        |value| llvm::UndefAttr::cast(ctx, value).is_some() || llvm::PoisonAttr::cast(ctx, value).is_some();
    if !global.value(ctx, body).is_none_or(is_blank_value) || !body.nested_ops(op).into_iter().all(is_blank) {
        bail!(body.loc(op), "a global in workgroup memory cannot have an initial value");
    }
    Ok(())
}

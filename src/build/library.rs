//! Prepares a module for C callers.

use terrace_dialect_llvm::Func;
use terrace_dialect_llvm::linking::{Origin, export_of};
use terrace_dialects::func;
use terrace_ir::function::is_declaration;
use terrace_ir::{Attr, Body, Builder, Context, Result, SymbolTable, ValueMap, symbol_name};
use terrace_passes::Registry;
use terrace_runtime::{Provider, Symbols};

use super::{Options, c_abi, unlocated};
pub(super) use crate::top_level;

pub(super) const C_INTERFACE_PREFIX: &str = "_mlir_ciface_";

const FAULT: &str = "terrace_fault";

/// Does what the runtime's function does when C is the caller.
const FAULT_DEFINITION: &str = r#"
llvm.mlir.global private constant @terrace.located("%s:%lu:%lu: \00")
llvm.mlir.global private constant @terrace.message("error: %s\0A\00")
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32
llvm.func @_exit(i32)
llvm.func weak hidden @terrace_fault(%message: !llvm.ptr, %file: !llvm.ptr, %line: i64, %column: i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %stderr = llvm.mlir.constant(2 : i32) : i32
  llvm.call @fflush(%null) : (!llvm.ptr) -> i32
  %has_file = llvm.icmp "ne" %file, %null : !llvm.ptr
  llvm.cond_br %has_file, ^check, ^tell
^check:
  %first = llvm.load %file : !llvm.ptr -> i8
  %end = llvm.mlir.zero : i8
  %is_named = llvm.icmp "ne" %first, %end : i8
  llvm.cond_br %is_named, ^locate, ^tell
^locate:
  %place = llvm.mlir.addressof @terrace.located : !llvm.ptr
  llvm.call @dprintf(%stderr, %place, %file, %line, %column) vararg(!llvm.func<i32 (i32, ptr, ...)>)
      : (i32, !llvm.ptr, !llvm.ptr, i64, i64) -> i32
  llvm.br ^tell
^tell:
  %error = llvm.mlir.addressof @terrace.message : !llvm.ptr
  llvm.call @dprintf(%stderr, %error, %message) vararg(!llvm.func<i32 (i32, ptr, ...)>)
      : (i32, !llvm.ptr, !llvm.ptr) -> i32
  %status = llvm.mlir.constant(1 : i32) : i32
  llvm.call @_exit(%status) : (i32) -> ()
  llvm.unreachable
}"#;

/// Where a library's imports come from. It shares its process with C code, and so uses C's own `malloc` and `exit`.
pub(super) fn origin(symbols: &Symbols, name: &str) -> Origin {
    match symbols.provider(name) {
        Some(Provider::Runtime) => Origin::RuntimeUnlessDefined,
        _ => Origin::Linker,
    }
}

/// The module as the back ends are to see it.
pub(super) fn lower(ctx: &Context, registry: &Registry, mut module: Body, options: &Options) -> Result<Body> {
    lower_with_interfaces(ctx, registry, &mut module, options.program.settings)?;
    c_abi::apply(ctx, &mut module, options.target().map_err(unlocated)?.0)?;
    define_fault(ctx, &mut module, &options.program.symbols)?;
    Ok(module)
}

/// Lowers the module, and gives each public function that can have one a `_mlir_ciface_` wrapper.
pub(super) fn lower_with_interfaces(
    ctx: &Context,
    registry: &Registry,
    module: &mut Body,
    settings: crate::Settings,
) -> Result<()> {
    let table = SymbolTable::new(ctx, module, module.root());
    for op in top_level(module) {
        let Some(function) = module.cast::<func::Func>(op) else { continue };
        let wrapper = ctx.name(&format!("{C_INTERFACE_PREFIX}{}", function.sym_name(ctx, module).as_str(ctx)));
        let is_variadic = module.attr(ctx, op, "func.varargs") == Some(Attr::TRUE);
        let is_exported = !is_declaration(module, op) && export_of(ctx, module, op).is_some();
        if is_exported && !is_variadic && table.get(wrapper).is_none() {
            module.edit_inner(op, |body| body.set_attr(ctx, body.root(), "llvm.emit_c_interface", Some(Attr::UNIT)));
        }
    }
    crate::lower(ctx, registry, module, settings)
}

/// Spares a library the runtime if all that it needs is to report an assertion or a division by zero.
fn define_fault(ctx: &Context, module: &mut Body, symbols: &Symbols) -> Result<()> {
    let name_of = |op| symbol_name(ctx, module, op).map_or("", |name| name.as_str(ctx));
    let mut from_runtime = top_level(module);
    from_runtime.retain(|&op| {
        module.is::<Func>(op) && is_declaration(module, op) && origin(symbols, name_of(op)) != Origin::Linker
    });
    let declaration = match from_runtime[..] {
        [only] if name_of(only) == FAULT => only,
        _ => return Ok(()),
    };
    let (source, table) =
        (crate::parse(ctx, "<runtime>", FAULT_DEFINITION)?, SymbolTable::new(ctx, module, module.root()));
    let mut b = Builder::new(ctx, module);
    b.move_before(declaration);
    for op in top_level(&source) {
        if symbol_name(ctx, &source, op).and_then(|name| table.get(name)).is_none_or(|own| own == declaration) {
            let (copy, point) = (b.clone_op(Some(&source), op, &mut ValueMap::default()), b.point);
            b.insert(copy, point);
        }
    }
    module.erase(declaration);
    Ok(())
}

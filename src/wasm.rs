//! Compiling a module to WebAssembly, which the npm package's `terrace/runtime` loads. This builds for wasm32 too.
//!
//! ```
//! let ctx = terrace::context();
//! let module = terrace::parse(&ctx, "same.mlir", "func.func @same(%x: f32) -> f32 { return %x : f32 }")?;
//! let bytes = terrace::wasm::build(&ctx, &terrace::passes::Registry::new(), module, &Default::default())?;
//! assert!(bytes.starts_with(b"\0asm"));
//! # Ok::<(), terrace::ir::Diagnostic>(())
//! ```

use serde_json::{Value as Json, json};
use terrace_backend_cranelift as cranelift;
use terrace_dialect_llvm::linking::export_of;
use terrace_ir::function::is_declaration;
use terrace_ir::interfaces::Function;
use terrace_ir::{Body, Context, DYNAMIC, Op, Result, Type, symbol_name};
use terrace_passes::Registry;

use crate::{EntryResult, entry};

/// How to build.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How it is lowered and optimised.
    pub settings: terrace_passes::Settings,
    /// The one function to export, which must be able to run as a program. None exports public functions.
    pub entry: Option<String>,
    /// What an entry point returns. None infers it from the function's type.
    pub entry_result: Option<EntryResult>,
    /// Without an entry point: which of the public functions to export. None means all.
    pub exports: Option<Vec<String>>,
}

/// Lowers whatever is left to lower in a verified module, and returns a WebAssembly module's bytes.
pub fn build(ctx: &Context, registry: &Registry, mut module: Body, options: &Options) -> Result<Vec<u8>> {
    let (settings, interface) = lower(ctx, registry, &mut module, options)?;
    cranelift::compile_wasm(ctx, &module, &settings, &interface.to_string())
}

/// The optimised Cranelift IR from which [`build`] makes its code.
pub fn clif_text(ctx: &Context, registry: &Registry, mut module: Body, options: &Options) -> Result<String> {
    let (settings, _) = lower(ctx, registry, &mut module, options)?;
    cranelift::wasm_clif_text(ctx, &module, &settings)
}

/// Returns the back end's settings, and the description of the exported and the external functions.
fn lower(
    ctx: &Context,
    registry: &Registry,
    module: &mut Body,
    options: &Options,
) -> Result<(cranelift::Options, Json)> {
    let entry = options.entry.as_deref().map(|name| entry::find(ctx, module, name)).transpose()?;
    let is_exported = |op, name: &String| match entry {
        Some(entry) => entry == op,
        None => export_of(ctx, module, op).is_some() && options.exports.as_ref().is_none_or(|all| all.contains(name)),
    };
    let (mut exports, mut externals) = (Vec::new(), Vec::new());
    for op in crate::top_level(module) {
        match describe_function(ctx, module, op) {
            Some((_, description)) if is_declaration(module, op) => externals.push(description),
            Some(function) if is_exported(op, &function.0) => exports.push(function),
            _ => {}
        }
    }

    entry.into_iter().for_each(|entry| entry::mark(ctx, module, entry, options.settings));
    crate::lower(ctx, registry, module, options.settings)?;
    let lowered = terrace_ir::Symbols::new(ctx, module, module.root());
    for (name, description) in &mut exports {
        let Some(function) = lowered.get(ctx.name(name)) else { continue };
        description["entry"] = match entry::signature(ctx, module, function, options.entry_result) {
            Ok(result) => format!("{result:?}").to_lowercase().into(),
            Err(error) if entry.is_some() => return Err(error),
            Err(_) => Json::Null,
        };
    }
    let (names, functions): (Vec<String>, Vec<Json>) = exports.into_iter().unzip();
    let mut settings = cranelift::Options::default();
    (settings.opt_level, settings.entry_points) = (options.settings.level, Some(names));
    Ok((settings, json!({ "functions": functions, "externals": externals })))
}

/// The name and the signature as it is written, which lowering loses.
fn describe_function(ctx: &Context, module: &Body, op: Op) -> Option<(String, Json)> {
    let (inputs, results) = (module.def(op).interface::<Function>()?.signature)(ctx, module, op);
    let name = symbol_name(ctx, module, op)?.as_str(ctx);
    let [mut inputs, mut results] =
        [inputs, results].map(|all| Vec::from_iter(all.iter().map(|&ty| describe_type(ctx, ty))));
    for (_, input) in inputs.iter_mut().enumerate().filter(|&(index, _)| entry::is_writable(ctx, module, op, index)) {
        input["writable"] = true.into();
    }
    results.iter_mut().filter(|result| result["kind"] != "value").for_each(|result| result["owner"] = "caller".into());
    let location =
        module.loc(op).position(ctx).map(|at| json!({ "file": at.file, "line": at.line, "column": at.column }));
    Some((name.into(), json!({ "name": name, "inputs": inputs, "results": results, "location": location })))
}

fn describe_type(ctx: &Context, ty: Type) -> Json {
    let text = |ty: Type| ty.display(ctx).to_string();
    let Some(element) = ty.element(ctx).filter(|_| ty.is_memref(ctx) || ty.is_tensor(ctx)) else {
        return json!({ "kind": "value", "text": text(ty) });
    };
    let known = |number: i64| (number != DYNAMIC).then_some(number);
    let all_known = |numbers: &[i64]| Vec::from_iter(numbers.iter().copied().map(known));
    let layout = ty.as_memref(ctx).filter(|memref| memref.layout.is_some()).and_then(|memref| memref.strided(ctx));
    json!({
        "kind": if ty.is_tensor(ctx) { "tensor" } else { "memref" },
        "text": text(ty),
        "element": text(element),
        "shape": ty.shape(ctx).map(all_known),
        "layout": layout.map(|layout| json!({ "offset": known(layout.offset), "strides": all_known(&layout.strides) })),
    })
}

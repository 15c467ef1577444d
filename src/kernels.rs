//! Compiling a program's `gpu.module`s to PTX.

use terrace_backend_llvm_text::{PtxOptions, compile_ptx};
use terrace_dialect_llvm::{self as llvm, ArrayType, Linkage, nvvm};
use terrace_dialects::gpu;
use terrace_ir::builtin::Module;
use terrace_ir::{Body, Builder, Context, InsertPoint, Op, Result, SymbolTable, Type, bail};
use terrace_passes::to_llvm::ptx_symbol;
use terrace_passes::{Pipeline, Registry, require_exportable};

fn devices(module: &Body) -> Vec<Op> {
    crate::top_level(module).into_iter().filter(|&op| module.is::<gpu::Module>(op)).collect()
}

/// Takes a lowered `gpu.module` out of the module, and compiles it. `chip` overrides that of its target.
fn compile(
    ctx: &Context,
    registry: &Registry,
    module: &mut Body,
    op: Op,
    level: u8,
    chip: Option<&str>,
) -> Result<String> {
    let mut options = PtxOptions::default();
    let targets = gpu::Module(op).targets(ctx, module).unwrap_or_default();
    let target = targets.iter().find_map(|&target| nvvm::Target::cast(ctx, target));
    if target.is_none() && !targets.is_empty() {
        return Err(module.error(op, "has no '#nvvm.target', and Terrace compiles only for NVIDIA's GPUs"));
    }
    let text = |name: Option<terrace_ir::Name>| name.map(|name| name.as_str(ctx).to_owned());
    options.chip = chip.map(str::to_owned).or_else(|| text(target?.chip(ctx)));
    (options.features, options.opt_level) = (target.and_then(|target| text(target.features(ctx))), level);
    let device = module.take_inner(op).expect("a module has a body");
    module.erase(op);
    require_exportable(ctx, registry, &device)?;
    compile_ptx(ctx, *device, &options)
}

/// Replaces each `gpu.module` of a lowered module by the PTX that its launches load, if it has any.
pub(crate) fn embed(ctx: &Context, registry: &Registry, module: &mut Body, level: u8) -> Result<()> {
    let devices = devices(module);
    if devices.is_empty() {
        return Ok(());
    }
    let symbols = SymbolTable::new(ctx, module, module.root());
    for op in devices {
        let name = ptx_symbol(ctx, gpu::Module(op).sym_name(ctx, module));
        let Some(declaration) = symbols.get(name) else {
            module.erase(op);
            continue;
        };
        let text = compile(ctx, registry, module, op, level, None)? + "\0";
        let mut b = Builder::new(ctx, module);
        b.move_before(declaration);
        let global =
            llvm::Global::build(&mut b, name, Linkage::Private, ArrayType::get(ctx, text.len() as u64, Type::I8));
        global.set_constant(ctx, &mut b, true);
        global.set_value(ctx, &mut b, Some(ctx.string(&text)));
        b.erase(declaration);
    }
    Ok(())
}

/// The PTX of a verified module's kernels. A module with no `gpu.module` or `gpu.launch` is all device code.
#[cfg_attr(not(feature = "build"), allow(dead_code))]
pub(crate) fn ptx(
    ctx: &Context,
    registry: &Registry,
    mut module: Body,
    settings: crate::Settings,
    chip: Option<&str>,
) -> Result<String> {
    let (loc, mut has_host) = (module.loc(module.root()), false);
    module.walk_deep(&mut |body, op| has_host |= body.is::<gpu::Module>(op) || body.is::<gpu::Launch>(op));
    if !has_host {
        let name = ctx.name("kernels");
        let empty = gpu::Module::new_body(ctx, name, loc);
        let mut state = empty.state_of(empty.root());
        state.discardable = ctx.with_entry(module.discardable(module.root()), gpu::CONTAINER, None);
        module.morph(module.root(), &state);
        let device = std::mem::replace(&mut module, Module::new_body(loc));
        let (device, point): (_, InsertPoint) = (module.adopt(device), Builder::at_root(ctx, &mut module).point);
        module.insert(device, point);
    }
    Pipeline::lowering(ctx, registry, &module, settings)?.run(ctx, &mut module)?;
    match devices(&module)[..] {
        [only] => compile(ctx, registry, &mut module, only, settings.level, chip),
        [] => bail!(loc, "there is no 'gpu.module' at the top level"),
        [_, second, ..] => {
            Err(module.error(second, "has other attributes than the first, so they cannot share one file of PTX"))
        }
    }
}

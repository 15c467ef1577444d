//! Has clang compile a module of kernels to PTX, the assembly that NVIDIA's driver loads.

mod detours;
mod limits;
mod parameters;

use std::process::Command;

use terrace_dialect_llvm::nvvm::{self, Capability, TRIPLE};
use terrace_dialect_llvm::{self as llvm, Linkage};
use terrace_ir::{Body, Builder, Context, Diagnostic, Result, ensure, symbol_name};

use super::{Clang, find};
use crate::export::{Destination, ExportOptions, export_for, is_import, top_level_ops};

const DATA_LAYOUT: &str = "e-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64";

/// The compute capability for a module whose ops ask for no more.
const OLDEST: u32 = 70;

/// How kernels are compiled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PtxOptions {
    /// From 0 to 3.
    pub opt_level: u8,
    /// The GPU, such as `sm_90`. None is the oldest that has all the module's ops; the PTX runs on newer ones too.
    pub chip: Option<String>,
    /// LLVM's target features with commas between them, such as `+ptx80`.
    pub features: Option<String>,
    /// None uses [`Clang::find`].
    pub clang: Option<Clang>,
}

impl Default for PtxOptions {
    fn default() -> Self {
        Self { opt_level: 2, chip: None, features: None, clang: None }
    }
}

/// Compiles a verified module of the LLVM and `nvvm` dialects. Its functions marked `nvvm.kernel` are the entries.
pub fn compile_ptx(ctx: &Context, mut module: Body, options: &PtxOptions) -> Result<String> {
    let loc = module.loc(module.root());
    let (chip, capability) = choose_chip(ctx, &module, options.chip.as_deref())?;
    prepare(ctx, &mut module)?;
    limits::check(ctx, &module)?;
    avoid_faults_of_llvm(ctx, &mut module);
    let clang = options.clang.clone().map_or_else(Clang::find, Ok).map_err(|error| {
        let help = "install clang 16 or newer and put it on PATH or in TERRACE_CLANG";
        Diagnostic::error(loc, format!("kernels are compiled by LLVM's back end: {}", error.message())).with_help(help)
    })?;
    let mut text = String::new();
    let settings = ExportOptions { llvm_version: clang.version(), ..ExportOptions::default() };
    export_for(ctx, &module, &settings, Destination::Gpu, &mut text)?;

    let features = options.features.as_deref().unwrap_or_default().split(',').filter(|feature| !feature.is_empty());
    let run = |text: &str, stage: &[&str]| {
        // The driver of clang would look for a CUDA installation, so this calls the compiler inside it.
        let mut command = Command::new(clang.path());
        command.args(["-cc1", "-triple", TRIPLE, "-target-cpu", &chip, "-w", "-o", "-"]).args(stage);
        command.arg(format!("-O{}", options.opt_level.min(3))).args(find::llvm_flags(text));
        for feature in features.clone().chain(ptx_version(&chip, capability)) {
            command.args(["-target-feature", feature]);
        }
        find::temporary_source(text).and_then(|(_folder, source)| find::run(command.arg(source)))
    };
    // A GPU has no library to convert between floats and integers above 64 bits.
    let generate = ["-S", "-disable-llvm-passes", "-mllvm", "-expand-fp-convert-bits=64"];
    run(&text, &["-emit-llvm"])
        .and_then(|optimised| run(&detours::take_in_text(&optimised), &generate))
        .map_err(|why| Diagnostic::error(loc, format!("cannot compile these kernels for '{chip}': {why}")))
}

/// The feature for the oldest version of PTX that has the chip and all that Terrace emits. LLVM takes the highest of
/// those it is given, and knows the rest itself.
fn ptx_version(chip: &str, capability: u32) -> Option<&'static str> {
    match capability {
        90 if chip.ends_with('a') => Some("+ptx80"),
        ..=90 => Some("+ptx78"),
        100 | 101 if !chip.ends_with('f') => Some("+ptx86"),
        120 if !chip.ends_with('f') => Some("+ptx87"),
        103 | 121 => Some("+ptx88"),
        _ => None,
    }
}

fn choose_chip(ctx: &Context, module: &Body, chosen: Option<&str>) -> Result<(String, u32)> {
    let (mut needed, mut newest) = (0, (module, module.root()));
    module.walk_deep(&mut |body, op| {
        let oldest = body.def(op).interface::<Capability>().map_or(0, |it| (it.oldest)(ctx, body, op));
        if oldest > needed {
            (needed, newest) = (oldest, (body, op));
        }
    });
    let Some(chip) = chosen else {
        // What came with version 10 is not promised to later GPUs, so only a name with a suffix has it.
        return Ok((format!("sm_{}{}", needed.max(OLDEST), if needed >= 100 { "a" } else { "" }), needed.max(OLDEST)));
    };
    let number = chip.strip_prefix("sm_").and_then(|rest| rest.strip_suffix(['a', 'f']).unwrap_or(rest).parse().ok());
    let Some(capability) = number else {
        let error = Diagnostic::error(module.loc(module.root()), format!("'{chip}' is not the name of a GPU"));
        return Err(error.with_help("name one by its compute capability, as in 'sm_90'"));
    };
    ensure!(capability >= needed, newest.0, newest.1, "needs 'sm_{needed}' or newer, but the target is '{chip}'");
    Ok((chip.into(), capability))
}

fn is_ptx_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || letter == '$';
    name.chars().all(is_allowed)
        && !name.starts_with(|first: char| first.is_ascii_digit())
        && !matches!(name, "_" | "$")
}

/// Hides all but the kernels, which lets LLVM inline and rename the rest.
fn prepare(ctx: &Context, module: &mut Body) -> Result<()> {
    let root = module.root();
    module.set_attr(ctx, root, "llvm.target_triple", Some(ctx.string(TRIPLE)));
    module.set_attr(ctx, root, "llvm.data_layout", Some(ctx.string(DATA_LAYOUT)));
    for op in top_level_ops(module) {
        let is_kernel = module.attr(ctx, op, nvvm::KERNEL).is_some();
        if is_kernel || is_import(ctx, module, op) {
            let name = symbol_name(ctx, module, op).map_or("", |name| name.as_str(ctx));
            let is_fine = is_ptx_name(name) || name.starts_with("llvm.");
            ensure!(is_fine, module, op, "needs a name of letters, digits, '_' and '$' to be seen in PTX");
        } else if let Some(function) = module.cast::<llvm::Func>(op) {
            function.set_linkage(ctx, module, Linkage::Internal);
        } else if let Some(global) = module.cast::<llvm::Global>(op) {
            global.set_linkage(ctx, module, Linkage::Internal);
        }
        // Otherwise LLVM could move a call that holds a barrier to where only some threads reach it.
        if let Some(function) = module.cast::<llvm::Func>(op) {
            function.set_convergent(ctx, module, true);
        }
    }
    Ok(())
}

fn avoid_faults_of_llvm(ctx: &Context, module: &mut Body) {
    let layout = llvm::DataLayout::of(ctx, module);
    let functions = top_level_ops(module).into_iter().filter(|&op| module.is::<llvm::Func>(op));
    let (imports, defined): (Vec<_>, Vec<_>) = functions.partition(|&op| is_import(ctx, module, op));
    let imports: Vec<_> = imports.into_iter().filter_map(|op| symbol_name(ctx, module, op)).collect();
    for op in defined {
        module.edit_inner(op, |function| {
            let b = &mut Builder::new(ctx, function);
            detours::take(b, &layout);
            parameters::pass_as_bytes(b, &layout, &imports);
        });
    }
}

//! Compiling a module ahead of time: to an executable, or to a library and a header for C.
//!
//! ```
//! use terrace::build::{Emit, Options, build};
//!
//! let ctx = terrace::context();
//! let module = terrace::parse(&ctx, "same.mlir", "func.func @same(%x: f32) -> f32 { return %x : f32 }")?;
//! let mut options = Options::default();
//! options.emit = Emit::Header;
//! let header = build(&ctx, &terrace::passes::Registry::new(), module, &options)?;
//! assert!(String::from_utf8_lossy(&header).contains("float same(float);"));
//! # Ok::<(), terrace::ir::Diagnostic>(())
//! ```

mod c_abi;
mod header;
mod library;
mod link;
mod start;
mod target;

use terrace_backend_cranelift as cranelift;
use terrace_backend_llvm_text as llvm_text;
use terrace_dialect_llvm::linking::{Object, Origin, Plan};
use terrace_ir::{Body, Context, Diagnostic, Loc, Result};
use terrace_passes::Registry;
use terrace_runtime::{self as runtime, Provider};

pub use self::target::Target;
use crate::{Backend, RunOptions, entry, kernels, wasm};

/// What to make of a module.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Emit {
    /// An executable that does what 'terrace run' does
    #[default]
    Exe,
    /// An object file with the public functions, for C
    Obj,
    /// A shared library with the public functions, and the runtime if they need it
    Shared,
    /// The C declarations of those functions
    Header,
    /// The static library that objects may need. It is the same for every module
    Runtime,
    /// The object's LLVM IR
    Llvm,
    /// The object's optimised Cranelift IR
    Clif,
    /// A WebAssembly module with the public functions, for the npm package to load
    Wasm,
    /// The PTX of the GPU kernels, through clang
    Ptx,
}

impl Emit {
    /// Whether the output is text.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Header | Self::Llvm | Self::Clif | Self::Ptx)
    }

    /// Whether the output is machine code for the system to load, whose file should be executable.
    pub fn is_linked(self) -> bool {
        matches!(self, Self::Exe | Self::Shared)
    }
}

/// How to build.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What to make.
    pub emit: Emit,
    /// The back end, the settings, the libraries and, for an executable, the entry point. The arguments are not read.
    pub program: RunOptions,
    /// None is this machine.
    pub target: Option<Target>,
    /// A processor whose features the code may use, or `native`. With None, it runs on any of the target's. For
    /// PTX it is a GPU, such as `sm_90`.
    pub cpu: Option<String>,
    /// Whether a WebAssembly module exports the entry point alone.
    pub only_entry: bool,
}

impl Options {
    /// Checks that the options go together. [`build`] does this too.
    pub fn check(&self) -> Result<(), String> {
        if self.emit == Emit::Wasm {
            let native = [
                (self.target.is_some(), "--target"),
                (self.cpu.is_some(), "--cpu"),
                (self.program.backend == Backend::Llvm, "--backend llvm"),
                (self.program.symbols.library_paths().next().is_some(), "-shared-libs"),
            ];
            let given = native.into_iter().find(|&(is_given, _)| is_given);
            return given.map_or(Ok(()), |(_, flag)| Err(format!("'{flag}' is for native code, not '--emit wasm'")));
        }
        let Some(target) = self.target.filter(|&target| Some(target) != Target::HOST) else {
            return self.target().map(drop);
        };
        if self.emit.is_linked() || self.emit == Emit::Runtime {
            return Err(format!("Terrace has its runtime only for this machine; for {target}, use '--emit obj'"));
        }
        if self.cpu.as_deref() == Some("native") {
            return Err(format!("'--cpu native' means this machine's processor, which does not run {target}"));
        }
        Ok(())
    }

    fn target(&self) -> Result<Target, String> {
        self.target.or(Target::HOST).ok_or("Terrace builds only for Linux; name a '--target'".into())
    }

    fn plan<'a>(&'a self, entry: Option<&'a str>, origin: &'a dyn Fn(&str) -> Origin) -> Result<Plan<'a>> {
        let Target(architecture) = self.target().map_err(unlocated)?;
        Ok(Plan { architecture, cpu: self.cpu.as_deref(), opt_level: self.program.settings.level, entry, origin })
    }

    fn compile(&self, ctx: &Context, module: &Body, plan: &Plan<'_>) -> Result<Object> {
        match self.program.backend {
            Backend::Cranelift => cranelift::compile_object(ctx, module, plan),
            Backend::Llvm => llvm_text::compile_object(ctx, module, plan, &llvm_text::Clang::find()?),
        }
    }
}

/// The runtime as a static library for this machine: the bytes of [`Emit::Runtime`].
pub fn runtime_library() -> &'static [u8] {
    runtime::ARCHIVE
}

/// Lowers whatever is left to lower in a verified module, and returns the bytes of the file that the options ask for.
/// The same module and options give the same bytes.
pub fn build(ctx: &Context, registry: &Registry, module: Body, options: &Options) -> Result<Vec<u8>> {
    options.check().map_err(unlocated)?;
    let symbols = &options.program.symbols;
    let lower = |module| library::lower(ctx, registry, module, options);
    let object = |module| {
        let origin = |name: &str| library::origin(symbols, name);
        options.compile(ctx, &lower(module)?, &options.plan(None, &origin)?)
    };
    // A text leaves the runtime's functions as plain declarations.
    let text_plan = || options.plan(None, &|_| Origin::Linker);
    match options.emit {
        Emit::Exe => executable(ctx, registry, module, options),
        Emit::Obj => Ok(object(module)?.bytes),
        Emit::Shared => link::shared_library(object(module)?, symbols).map_err(unlocated),
        Emit::Header => header::write(ctx, registry, module, options).map(String::into_bytes),
        Emit::Ptx => kernels::ptx(ctx, registry, module, options.program.settings, options.cpu.as_deref())
            .map(String::into_bytes),
        Emit::Runtime => Ok(runtime_library().into()),
        Emit::Llvm => llvm_text::object_text(ctx, &lower(module)?, &text_plan()?).map(String::into_bytes),
        Emit::Clif => cranelift::clif_text(ctx, &lower(module)?, &text_plan()?).map(String::into_bytes),
        Emit::Wasm => {
            let RunOptions { settings, entry_result, ref entry, .. } = options.program;
            let entry = options.only_entry.then(|| entry.clone());
            wasm::build(ctx, registry, module, &wasm::Options { settings, entry, entry_result, exports: None })
        }
    }
}

fn executable(ctx: &Context, registry: &Registry, mut module: Body, options: &Options) -> Result<Vec<u8>> {
    let program = &options.program;
    let (entry_loc, result) = entry::lower_program(ctx, registry, &mut module, program)?;
    let origin = |name: &str| match program.symbols.provider(name) {
        Some(Provider::Runtime | Provider::RuntimeOrSystem) => Origin::Runtime,
        Some(Provider::Library) => Origin::Linker,
        None => Origin::Nowhere,
    };
    let object = options.compile(ctx, &module, &options.plan(Some(&program.entry), &origin)?)?;
    let main = start::main_module(ctx, result, entry_loc, &object.places)?;
    let main = cranelift::compile_object(ctx, &main, &Plan { cpu: None, ..options.plan(None, &|_| Origin::Linker)? })?;
    link::executable([main, object], &program.symbols).map_err(unlocated)
}

fn unlocated(message: String) -> Diagnostic {
    Diagnostic::error(Loc::UNKNOWN, message)
}

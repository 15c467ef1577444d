//! Compiling a module in memory and running it.

use std::ffi::OsString;

use terrace_backend_cranelift as cranelift;
use terrace_backend_llvm_text as llvm_text;
use terrace_ir::{Body, Context, Diagnostic, Loc, Result, bail};
use terrace_passes::Registry;
use terrace_runtime::{self as runtime, Fault, Returned, Symbols};

use crate::{EntryResult, entry};

/// What turns the LLVM dialect into machine code.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, clap::ValueEnum)]
#[non_exhaustive]
pub enum Backend {
    /// Cranelift's JIT, which needs nothing installed
    #[default]
    Cranelift,
    /// LLVM, through clang 16 or newer: the one that TERRACE_CLANG names, or else one on PATH
    Llvm,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct RunOptions {
    pub backend: Backend,
    /// From 0 to 3.
    pub level: u8,
    /// The name of the function to run.
    pub entry: String,
    /// None infers it from the function's type.
    pub entry_result: Option<EntryResult>,
    /// The `argv` of [`EntryResult::Exit`], starting with the program's name.
    pub arguments: Vec<OsString>,
    /// Where the symbols come from that the module does not define.
    pub symbols: Symbols,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            backend: Backend::default(),
            level: 2,
            entry: "main".to_owned(),
            entry_result: None,
            arguments: vec!["terrace".into()],
            symbols: Symbols::default(),
        }
    }
}

enum Code {
    Cranelift(Box<cranelift::Jit>),
    Llvm { _library: llvm_text::Library },
}

/// Machine code with an entry point.
pub struct Program {
    // Before the options, so that it is dropped before the libraries that it calls.
    code: Code,
    options: RunOptions,
    entry: *const u8,
    entry_result: EntryResult,
    /// Where a fault is reported when nothing better is known.
    entry_loc: Loc,
    constructors: Vec<*const u8>,
    destructors: Vec<*const u8>,
}

impl Program {
    /// Lowers whatever is left to lower in a verified module, and compiles it.
    pub fn compile(ctx: &Context, registry: &Registry, mut module: Body, options: RunOptions) -> Result<Self> {
        let (entry_loc, entry_result) = entry::lower_program(ctx, registry, &mut module, &options)?;
        let resolve = |name: &str| options.symbols.resolve(name);
        let (entry, constructors, destructors, code) = match options.backend {
            Backend::Cranelift => {
                let mut settings = cranelift::Options::default();
                (settings.opt_level, settings.entry_points) = (options.level, Some(vec![options.entry.clone()]));
                let jit = cranelift::Jit::compile(ctx, &module, &settings, &resolve)?;
                (
                    jit.address(&options.entry),
                    jit.constructors().collect(),
                    jit.destructors().collect(),
                    Code::Cranelift(Box::new(jit)),
                )
            }
            Backend::Llvm => {
                let mut settings = llvm_text::CompileOptions::default();
                (settings.opt_level, settings.entry_points) = (options.level, Some(vec![options.entry.clone()]));
                let code = llvm_text::Library::compile(ctx, &module, &settings, &resolve)?;
                (
                    code.address(&options.entry),
                    code.constructors().collect(),
                    code.destructors().collect(),
                    Code::Llvm { _library: code },
                )
            }
        };
        let Some(entry) = entry else { bail!(entry_loc, "the compiled code has no '@{}'", options.entry) };
        Ok(Self { code, options, entry, entry_result, entry_loc, constructors, destructors })
    }

    /// Runs the global constructors, the entry point and the global destructors, and flushes what they print.
    ///
    /// A failed assertion, a division by zero or a trap, on any of the program's threads, comes back as an error. The
    /// process lives on, and the program can be run again; what it had allocated is not freed.
    ///
    /// # Safety
    /// The program is native code in this process: it must not write to memory that is not its own.
    #[allow(unsafe_code)]
    pub unsafe fn run(&self, ctx: &Context) -> Result<Returned> {
        let result = self.entry_result.with_arguments(&self.options.arguments);
        // SAFETY: `compile` checked the entry point's signature, and constructors and destructors have none.
        unsafe { runtime::run_program(&self.constructors, self.entry, result, &self.destructors) }
            .map_err(|fault| self.diagnose(ctx, fault))
    }

    fn diagnose(&self, ctx: &Context, fault: Fault) -> Diagnostic {
        let stated = fault.location.map(|at| Loc::file_line_column(ctx, &at.file, at.line as u32, at.column as u32));
        let found = fault.instruction.and_then(|instruction| match &self.code {
            Code::Cranelift(jit) => jit.location_of(instruction),
            Code::Llvm { .. } => None,
        });
        Diagnostic::error(stated.or(found).unwrap_or_default(), fault.message).or_at(self.entry_loc)
    }
}

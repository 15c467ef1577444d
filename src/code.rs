//! Machine code in this process, whichever back end made it.

use terrace_backend_cranelift as cranelift;
use terrace_backend_llvm_text as llvm_text;
use terrace_ir::{Body, Context, Diagnostic, Loc, Result};
use terrace_runtime::{Fault, Symbols};

use crate::Backend;

pub(crate) enum Code {
    Cranelift(Box<cranelift::Jit>),
    Llvm(llvm_text::Library),
}

impl Code {
    /// Compiles these functions of a lowered module, and what they need. The symbols must outlive the code.
    pub fn compile(
        ctx: &Context,
        module: &Body,
        backend: Backend,
        level: u8,
        functions: Vec<String>,
        symbols: &Symbols,
    ) -> Result<Self> {
        let resolve = |name: &str| symbols.resolve(name);
        Ok(match backend {
            Backend::Cranelift => {
                let mut settings = cranelift::Options::default();
                (settings.opt_level, settings.entry_points) = (level, Some(functions));
                Self::Cranelift(Box::new(cranelift::Jit::compile(ctx, module, &settings, &resolve)?))
            }
            Backend::Llvm => {
                let mut settings = llvm_text::CompileOptions::default();
                (settings.opt_level, settings.entry_points) = (level, Some(functions));
                Self::Llvm(llvm_text::Library::compile(ctx, module, &settings, &resolve)?)
            }
        })
    }

    pub fn address(&self, function: &str) -> Option<*const u8> {
        match self {
            Self::Cranelift(jit) => jit.address(function),
            Self::Llvm(library) => library.address(function),
        }
    }

    pub fn constructors(&self) -> Vec<*const u8> {
        match self {
            Self::Cranelift(jit) => jit.constructors().collect(),
            Self::Llvm(library) => library.constructors().collect(),
        }
    }

    pub fn destructors(&self) -> Vec<*const u8> {
        match self {
            Self::Cranelift(jit) => jit.destructors().collect(),
            Self::Llvm(library) => library.destructors().collect(),
        }
    }

    /// The fault at its place in the source, if that is known.
    pub fn diagnose(&self, ctx: &Context, fault: Fault) -> Diagnostic {
        let stated = fault.location.map(|at| Loc::file_line_column(ctx, &at.file, at.line as u32, at.column as u32));
        let found = fault.instruction.and_then(|instruction| match self {
            Self::Cranelift(jit) => jit.location_of(instruction),
            Self::Llvm(_) => None,
        });
        Diagnostic::error(stated.or(found).unwrap_or_default(), fault.message)
    }
}

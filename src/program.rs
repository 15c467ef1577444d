//! Compiling a module in memory and running it.

use std::ffi::OsString;

use terrace_ir::{Body, Context, Loc, Result, bail};
use terrace_passes::Registry;
use terrace_runtime::{self as runtime, Returned, Symbols};

use crate::code::Code;
use crate::{Backend, EntryResult, Settings, entry};

/// How a [`Program`] is compiled and started. Start from the default.
#[derive(Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// What makes the machine code.
    pub backend: Backend,
    /// How it is lowered and optimised.
    pub settings: Settings,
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
            settings: Settings::default(),
            entry: "main".to_owned(),
            entry_result: None,
            arguments: vec!["terrace".into()],
            symbols: Symbols::default(),
        }
    }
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
}

impl Program {
    /// Lowers whatever is left to lower in a verified module, and compiles it.
    pub fn compile(ctx: &Context, registry: &Registry, mut module: Body, options: RunOptions) -> Result<Self> {
        let (entry_loc, entry_result) = entry::lower_program(ctx, registry, &mut module, &options)?;
        let code = Code::compile(
            ctx,
            &module,
            options.backend,
            options.settings.level,
            vec![options.entry.clone()],
            &options.symbols,
        )?;
        let Some(entry) = code.address(&options.entry) else {
            bail!(entry_loc, "the compiled code has no '@{}'", options.entry)
        };
        Ok(Self { code, options, entry, entry_result, entry_loc })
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
        unsafe { runtime::run_program(&self.code.constructors(), self.entry, result, &self.code.destructors()) }
            .map_err(|fault| self.code.diagnose(ctx, fault).or_at(self.entry_loc))
    }
}

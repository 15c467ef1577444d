//! Compiling a module into this process, and calling its functions from Rust.
//!
//! ```
//! use terrace::jit::{Module, Options};
//!
//! let text = "func.func private @clamp(f32) -> f32
//!   func.func @scale(%values: tensor<?xf32>, %factor: f32) -> tensor<?xf32> {
//!     %scaled = linalg.map ins(%values : tensor<?xf32>) outs(%values : tensor<?xf32>) (%value: f32, %old: f32) {
//!       %product = arith.mulf %value, %factor : f32
//!       %clamped = func.call @clamp(%product) : (f32) -> f32
//!       linalg.yield %clamped : f32
//!     }
//!     return %scaled : tensor<?xf32>
//!   }";
//! let ctx = terrace::context();
//! let mut options = Options::default();
//! options.define("clamp", |value: f32| value.min(5.0));
//! let module = terrace::parse(&ctx, "scale.mlir", text)?;
//! let module = Module::compile(&ctx, &terrace::passes::Registry::new(), module, options)?;
//! // SAFETY: the function stays within its tensors.
//! let scaled: Vec<f32> = unsafe { module.function("scale")?.call((&[1.0f32, 2.0, 3.0], 2.0f32)) }?;
//! assert_eq!(scaled, [2.0, 4.0, 5.0]);
//! # Ok::<(), terrace::ir::Diagnostic>(())
//! ```
//!
//! Every call crosses as one array of 64-bit words: a word for each scalar, and for each field of a memref's descriptor.
//! `thunks` builds the IR that unpacks it, so Rust needs one signature for all functions, whatever the back end.

// This module calls compiled code, and is called back by it.
#![allow(unsafe_code)]

mod argument;
mod host;
mod results;
mod thunks;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use terrace_dialect_llvm::linking::export_of;
use terrace_ir::{Body, Context, Diagnostic, Loc, Result, bail, interfaces, plural, symbol_name};
use terrace_passes::{Registry, Settings};
use terrace_runtime::{self as runtime, Symbols};

pub use self::argument::{Argument, Arguments};
use self::host::Callback;
pub use self::host::{HostFunction, HostParameter, HostResult};
pub use self::results::{FromResult, Results};
use crate::code::Code;
use crate::values::Signature;
pub use crate::values::{Array, Element, Port, Scalar};
use crate::{Backend, entry};

type Words = smallvec::SmallVec<[u64; 32]>;

/// How to compile. The lifetime is that of what the [defined](Self::define) functions borrow.
#[derive(Default)]
#[non_exhaustive]
pub struct Options<'a> {
    /// What makes the machine code.
    pub backend: Backend,
    /// How it is lowered and optimised.
    pub settings: Settings,
    /// The functions that can be called, public or not. None means all public ones.
    pub exports: Option<Vec<String>>,
    /// Where the symbols come from that neither the module nor [`Self::define`] defines.
    pub symbols: Symbols,
    callbacks: BTreeMap<String, Box<Callback<'a>>>,
}

impl<'a> Options<'a> {
    /// Gives a body to a function that the module only declares. Compiling checks it against the declaration.
    ///
    /// It may run on any thread. If it returns an `Err` or panics, the call into the module fails with that message.
    pub fn define<Parameters>(&mut self, name: &str, function: impl HostFunction<Parameters> + 'a) -> &mut Self {
        self.callbacks.insert(name.to_owned(), Box::new(Callback::new(name, function)));
        self
    }
}

/// A module's machine code. Dropping it frees the code.
pub struct Module<'a> {
    ctx: &'a Context,
    loc: Loc,
    /// Before the options, so that it is dropped before the libraries and the functions that it calls.
    code: Code,
    /// Each export, or why it cannot be called.
    functions: BTreeMap<String, Result<Signature>>,
    /// How the global constructors ended, once a call has run them.
    constructed: OnceLock<Result<()>>,
    _options: Options<'a>,
}

// SAFETY: the code is only read once it is linked, and the functions that it calls back are `Send` and `Sync`.
unsafe impl Send for Module<'_> {}
// SAFETY: as above.
unsafe impl Sync for Module<'_> {}

impl<'a> Module<'a> {
    /// Lowers whatever is left to lower in a verified module, and compiles it.
    pub fn compile(ctx: &'a Context, registry: &Registry, mut module: Body, options: Options<'a>) -> Result<Self> {
        let exported = match &options.exports {
            Some(names) => names.iter().map(|name| entry::find(ctx, &module, name)).collect::<Result<_>>()?,
            None => {
                let is_function = |op| module.def(op).interface::<interfaces::Function>().is_some();
                let mut ops = module.isolated_ops();
                ops.retain(|&op| is_function(op) && export_of(ctx, &module, op).is_some());
                ops
            }
        };
        let mut functions = BTreeMap::new();
        for op in exported {
            let name = symbol_name(ctx, &module, op).map_or("", |name| name.as_str(ctx));
            functions.insert(name.to_owned(), Signature::export(ctx, &mut module, op));
        }
        let declared = host::check_declarations(ctx, &mut module, &options.callbacks)?;

        crate::lower(ctx, registry, &mut module, options.settings)?;
        thunks::add(ctx, &mut module, &mut functions, &declared)?;
        let callable = functions.iter().filter(|(_, signature)| signature.is_ok());
        let thunks = callable.map(|(name, _)| thunks::name_for(name)).collect();
        let code = Code::compile(ctx, &module, options.backend, options.settings.level, thunks, &options.symbols)?;
        Ok(Self {
            ctx,
            loc: module.loc(module.root()),
            code,
            functions,
            constructed: OnceLock::new(),
            _options: options,
        })
    }

    /// The exported function of this name. It is an error if Rust has no form for one of its types.
    pub fn function(&self, name: &str) -> Result<Function<'_>> {
        let Some((name, signature)) = self.functions.get_key_value(name) else {
            let error = Diagnostic::error(self.loc, format!("the module exports no function '@{name}'"));
            return Err(error.with_suggestion(name, self.functions.keys().map(String::as_str)));
        };
        let signature = signature.as_ref().map_err(Clone::clone)?;
        let Some(thunk) = self.code.address(&thunks::name_for(name)) else {
            bail!(signature.loc, "the compiled code has no '@{name}'")
        };
        Ok(Function { module: self, name, signature, thunk: thunk as usize })
    }

    /// # Safety
    /// The address is that of a function of this module which takes these words, or nothing.
    unsafe fn call(&self, address: *const u8, words: &mut [u64], loc: Loc) -> Result<()> {
        // SAFETY: the caller vouches for the function.
        unsafe { runtime::call_packed(address, words.as_mut_ptr()) }
            .map_err(|fault| self.code.diagnose(self.ctx, fault).or_at(loc))
    }

    /// # Safety
    /// The addresses are those of this module's constructors or destructors.
    unsafe fn call_all(&self, addresses: Vec<*const u8>) -> Result<()> {
        // SAFETY: they take nothing.
        addresses.into_iter().try_for_each(|address| unsafe { self.call(address, &mut [], self.loc) })
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        if self.constructed.get().is_some_and(Result::is_ok) {
            // SAFETY: whoever made the first call has vouched for the module's code. There is no one to tell of a fault.
            let _ = unsafe { self.call_all(self.code.destructors()) };
        }
    }
}

/// A function of a compiled [`Module`].
#[derive(Clone, Copy)]
pub struct Function<'m> {
    module: &'m Module<'m>,
    name: &'m str,
    signature: &'m Signature,
    thunk: usize,
}

impl<'m> Function<'m> {
    /// What it takes.
    pub fn parameters(&self) -> &'m [Port] {
        &self.signature.parameters
    }

    /// What it returns.
    pub fn results(&self) -> &'m [Port] {
        &self.signature.results
    }

    /// Where it is defined.
    pub fn loc(&self) -> Loc {
        self.signature.loc
    }

    /// Checks the arguments and `R` against the function's type, and calls it. The arguments are a tuple, such as
    /// `(&numbers, 3)`, or a `Vec` of [`Argument`]s. Arrays are passed without a copy.
    ///
    /// An array that is returned is copied into `R`. Its buffer is then freed, unless it is an argument's or a global's.
    ///
    /// A failed assertion, a division by zero or a trap, on any thread, comes back as an error. The process lives on,
    /// and the module can be called again; what the call had allocated is not freed.
    ///
    /// # Safety
    /// The module is native code in this process. It must stay within its buffers, write to no memref that is passed by
    /// shared reference, and keep no argument or returned memref for a later call. Its global constructors run before
    /// the first call, and its destructors when it is dropped.
    pub unsafe fn call<'v, R: Results>(&self, arguments: impl Arguments<'v>) -> Result<R> {
        let (Self { module, name, .. }, Signature { loc, parameters, results }) = (self, self.signature);
        let arguments = arguments.into_list();
        if arguments.len() != parameters.len() {
            let (wanted, types) = (plural(parameters.len(), "argument"), Port::list(parameters));
            bail!(*loc, "'@{name}' takes {wanted}, {types}, but is given {}", arguments.len());
        }
        let (mut words, mut descriptors) = (Words::new(), Vec::new());
        for (number, (port, argument)) in (1..).zip(parameters.iter().zip(&arguments)) {
            if let Err(problem) = argument.pack(port, &mut words, &mut descriptors) {
                bail!(port.loc, "argument {number} of '@{name}' is '{port}', but {problem}");
            }
        }
        if !R::fits(results) {
            bail!(
                *loc,
                "'@{name}' returns {}, which is not the Rust type '{}'",
                Port::list(results),
                std::any::type_name::<R>()
            );
        }
        let first_result = words.len();
        words.resize(first_result + Port::word_count(results), 0);
        // SAFETY: the words are what the thunk unpacks, and the caller vouches for the code.
        unsafe {
            module.constructed.get_or_init(|| module.call_all(module.code.constructors())).clone()?;
            module.call(self.thunk as *const u8, &mut words, *loc)?;
            Ok(results::take(results, &words[first_result..]))
        }
    }
}

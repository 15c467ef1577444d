//! Rust functions that compiled code calls.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use terrace_ir::interfaces::Function;
use terrace_ir::{Attr, Body, Context, Result, SymbolTable, bail, function};

use super::argument::for_tuples;
use super::results::Raw;
use super::{Port, Scalar};
use crate::values::{Form, Signature, set_argument_attr};

/// A parameter of a [`HostFunction`]: a [`Scalar`], or a slice of them for a memref without a layout, of any rank.
pub trait HostParameter {
    #[doc(hidden)]
    type Borrowed<'a>;
    #[doc(hidden)]
    fn fits(port: &Port) -> bool;
    #[doc(hidden)]
    fn read<'a>(raw: &'a Raw<'_>) -> Self::Borrowed<'a>;
}

impl<T: Scalar> HostParameter for T {
    type Borrowed<'a> = T;

    fn fits(port: &Port) -> bool {
        port.takes(T::ELEMENT) && !port.is_array()
    }

    fn read(raw: &Raw<'_>) -> T {
        raw.scalar()
    }
}

impl<T: Scalar> HostParameter for &[T] {
    type Borrowed<'a> = &'a [T];

    fn fits(port: &Port) -> bool {
        port.takes(T::ELEMENT) && matches!(port.form, Form::Ranked { layout: None, .. })
    }

    fn read<'a>(raw: &'a Raw<'_>) -> &'a [T] {
        // SAFETY: a memref without a layout is contiguous, and lives as long as the call.
        unsafe { std::slice::from_raw_parts(raw.first(), raw.count()) }
    }
}

impl<T: Scalar> HostParameter for &mut [T] {
    type Borrowed<'a> = &'a mut [T];

    fn fits(port: &Port) -> bool {
        <&[T]>::fits(port)
    }

    fn read<'a>(raw: &'a Raw<'_>) -> &'a mut [T] {
        // SAFETY: as above; whoever calls the module vouches that it passes no overlapping memrefs.
        unsafe { std::slice::from_raw_parts_mut(raw.first(), raw.count()) }
    }
}

/// What a [`HostFunction`] returns: nothing, a [`Scalar`], or a `Result` of either.
pub trait HostResult {
    #[doc(hidden)]
    fn fits(ports: &[Port]) -> bool;
    #[doc(hidden)]
    fn into_word(self) -> Result<u64, String>;
}

impl HostResult for () {
    fn fits(ports: &[Port]) -> bool {
        ports.is_empty()
    }

    fn into_word(self) -> Result<u64, String> {
        Ok(0)
    }
}

impl<T: Scalar> HostResult for T {
    fn fits(ports: &[Port]) -> bool {
        matches!(ports, [only] if <T as HostParameter>::fits(only))
    }

    fn into_word(self) -> Result<u64, String> {
        Ok(self.to_word())
    }
}

impl<T: HostResult, E: Display> HostResult for Result<T, E> {
    fn fits(ports: &[Port]) -> bool {
        T::fits(ports)
    }

    fn into_word(self) -> Result<u64, String> {
        self.map_err(|error| error.to_string())?.into_word()
    }
}

/// A function or a closure for [`Options::define`](super::Options::define): it takes up to 12 [`HostParameter`]s, and
/// returns a [`HostResult`].
pub trait HostFunction<Parameters>: Send + Sync {
    #[doc(hidden)]
    fn fits(parameters: &[Port], results: &[Port]) -> bool;
    #[doc(hidden)]
    fn call(&self, raws: &[Raw<'_>]) -> Result<u64, String>;
}

macro_rules! host_functions {
    ($($Type:ident $value:ident)*) => {
        // The first bound lets the compiler infer the types, and the second keeps a slice from outliving the call.
        impl<Func, R: HostResult, $($Type: HostParameter),*> HostFunction<fn($($Type),*) -> R> for Func
        where
            Func: Fn($($Type),*) -> R + for<'a> Fn($($Type::Borrowed<'a>),*) -> R + Send + Sync,
        {
            fn fits(parameters: &[Port], results: &[Port]) -> bool {
                matches!(parameters, [$($value),*] if R::fits(results) $(&& $Type::fits($value))*)
            }

            fn call(&self, raws: &[Raw<'_>]) -> Result<u64, String> {
                // This picks the second bound.
                fn apply<R, $($Type),*>(function: &impl Fn($($Type),*) -> R, ($($value,)*): ($($Type,)*)) -> R {
                    function($($value),*)
                }
                let [$($value),*] = raws else { unreachable!("the number of parameters is checked when compiling") };
                apply::<R, $($Type::Borrowed<'_>),*>(self, ($($Type::read($value),)*)).into_word()
            }
        }
    };
}

for_tuples!(host_functions);

type Erased<'a> = Box<dyn Fn(&[Raw<'_>]) -> Result<u64, String> + Send + Sync + 'a>;

pub(super) struct Callback<'a> {
    name: String,
    rust_type: &'static str,
    fits: fn(&[Port], &[Port]) -> bool,
    call: Erased<'a>,
    /// Those of the declaration.
    parameters: std::sync::OnceLock<Vec<Port>>,
}

impl<'a> Callback<'a> {
    pub fn new<Parameters, F: HostFunction<Parameters> + 'a>(name: &str, function: F) -> Self {
        let (rust_type, call) =
            (std::any::type_name::<Parameters>(), Box::new(move |raws: &[Raw<'_>]| function.call(raws)));
        Self { name: name.into(), rust_type, fits: F::fits, call, parameters: Default::default() }
    }

    /// What compiled code calls, with the words of the arguments. It returns the word of the result.
    ///
    /// # Safety
    /// The words are those of the declaration's parameters.
    pub unsafe extern "C" fn enter(&self, words: *const u64) -> u64 {
        let ports = self.parameters.get().map_or(&[][..], Vec::as_slice);
        // SAFETY: the caller vouches for the words.
        let outcome =
            self.try_call(&unsafe { Raw::all(ports, std::slice::from_raw_parts(words, Port::word_count(ports))) });
        // SAFETY: this frame owns nothing else, and its caller is compiled code.
        outcome.unwrap_or_else(|message| unsafe { terrace_runtime::fail(message) })
    }

    fn try_call(&self, raws: &[Raw<'_>]) -> Result<u64, String> {
        match catch_unwind(AssertUnwindSafe(|| (self.call)(raws))) {
            Ok(outcome) => outcome.map_err(|message| format!("'@{}' failed: {message}", self.name)),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Err(format!("'@{}' panicked: {}", self.name, text.unwrap_or("with no message")))
            }
        }
    }
}

/// A callback that the module declares.
pub(super) struct Declared<'c> {
    pub name: &'c str,
    pub callback: &'c Callback<'c>,
    pub signature: Signature,
}

/// Checks each callback against the module's declaration of it. One that the module does not name is left out.
pub(super) fn check_declarations<'c>(
    ctx: &Context,
    module: &mut Body,
    callbacks: &'c BTreeMap<String, Box<Callback<'_>>>,
) -> Result<Vec<Declared<'c>>> {
    let (table, mut declared) = (SymbolTable::new(ctx, module, module.root()), Vec::new());
    for (name, callback) in callbacks {
        let Some(op) = table.get(ctx.name(name)) else { continue };
        let Some(function) = module.def(op).interface::<Function>().filter(|_| function::is_declaration(module, op))
        else {
            bail!(module.loc(op), "'@{name}' is defined in Rust, so here it must be a function without a body");
        };
        let signature = Signature::of(ctx, module, op)?;
        let Signature { loc, parameters, results } = &signature;
        if !(callback.fits)(parameters, results) {
            let (parameters, results) = (Port::list(parameters), Port::list(results));
            bail!(
                *loc,
                "'@{name}' is declared as {parameters} -> {results}, but in Rust it is '{}'",
                callback.rust_type
            );
        }
        for (index, ty) in (function.signature)(ctx, module, op).0.iter().enumerate() {
            if ty.is_memref(ctx) {
                // A slice is only borrowed, so a temporary that is passed as one can be freed afterwards.
                set_argument_attr(ctx, module, op, index, "llvm.nocapture", Attr::UNIT);
            }
        }
        module.set_attr(ctx, op, "llvm.emit_c_interface", None);
        callback.parameters.get_or_init(|| parameters.clone());
        declared.push(Declared { name, callback, signature });
    }
    Ok(declared)
}

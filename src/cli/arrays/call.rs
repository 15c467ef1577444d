//! Calls the entry point through the JIT.

use super::npy::transposed;
use crate::cli::{Failure, Outcome};
use crate::ir::{Body, Context};
use crate::jit::{self, Argument};
use crate::passes::Registry;
use crate::values::{Array, Signature};
use crate::{Returned, RunOptions};

/// The arguments are row-major, before the call and after it.
#[allow(unsafe_code)]
pub fn call(
    ctx: &Context,
    registry: &Registry,
    (module, run): (Body, RunOptions),
    (name, signature): (&str, &Signature),
    arrays: &mut [Array],
) -> Outcome<Vec<Array>> {
    let mut options = jit::Options::default();
    (options.backend, options.settings, options.symbols) = (run.backend, run.settings, run.symbols);
    options.exports = Some(vec![name.into()]);
    // The program may leave threads or exit handlers that still need its code.
    let module = std::mem::ManuallyDrop::new(jit::Module::compile(ctx, registry, module, options)?);

    let turn_column_major = |arrays: &mut [Array]| {
        let mut chosen = arrays.iter_mut().zip(&signature.parameters).filter(|(_, port)| port.is_column_major());
        chosen.try_for_each(|(array, _)| transposed(array).map(|turned| *array = turned)).map_err(Failure::Error)
    };
    turn_column_major(arrays)?;
    let arguments = arrays
        .iter_mut()
        .zip(&signature.parameters)
        .map(|(array, port)| if port.is_column_major() { Argument::from(array).transposed() } else { array.into() });
    // SAFETY: running the user's program is what this process is for.
    let results = unsafe { module.function(name)?.call(Vec::from_iter(arguments)) }?;
    turn_column_major(arrays).map(|()| results)
}

pub fn float_text(value: f64) -> String {
    Returned::F64(value).text().unwrap_or_default()
}

//! Has the WebAssembly host call the entry point.

use super::npy::zeros;
use crate::cli::system::{Elements, host};
use crate::cli::{Failure, Outcome};
use crate::ir::{Body, Context};
use crate::passes::Registry;
use crate::values::{Array, Signature};
use crate::wasm;

/// The arguments are row-major, before the call and after it.
pub fn call(
    ctx: &Context,
    registry: &Registry,
    (module, mut options): (Body, wasm::Options),
    (name, signature): (&str, &Signature),
    arrays: &mut [Array],
) -> Outcome<Vec<Array>> {
    (options.entry, options.exports) = (None, Some(vec![name.into()]));
    let module = wasm::build(ctx, registry, module, &options)?;
    let mut arguments = Vec::from_iter(
        arrays.iter().map(|array| Elements { shape: array.shape().into(), bytes: array.bytes().into() }),
    );
    let results =
        host().call(&module, name, &mut arguments).map_err(|fault| fault.diagnose(ctx).or_at(signature.loc))?;
    arrays.iter_mut().zip(arguments).for_each(|(array, after)| array.bytes_mut().copy_from_slice(&after.bytes));
    let results = results.into_iter().zip(&signature.results).map(|(result, port)| {
        let mut array = zeros(port.element(), &result.shape).map_err(Failure::Error)?;
        array.bytes_mut().copy_from_slice(&result.bytes);
        Ok(array)
    });
    results.collect()
}

/// As the runtime prints it, which is a module of its own here.
pub fn float_text(value: f64) -> String {
    match format!("{value:.6e}").split_once('e') {
        Some((digits, exponent)) => format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default()),
        None if value.is_nan() => "nan".into(),
        None => value.to_string().to_ascii_uppercase(),
    }
}

//! The compiler of the npm package. `www/src/types.ts` describes the options and the answers, which cross as JSON.

#[cfg(target_family = "wasm")]
mod command;
mod control_flow;
mod diagnostics;
mod listings;
mod request;
mod steps;

use serde_json::{Value as Json, json};
use terrace::ir::{self, Result};
use terrace::{llvm_text, wasm};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::request::Request;

#[wasm_bindgen]
extern "C" {
    /// In milliseconds.
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;

    /// Takes a result that is bytes.
    pub type Sink;

    #[wasm_bindgen(method)]
    fn keep(this: &Sink, bytes: &[u8]);
}

/// A panic would otherwise be a trap with no message.
#[wasm_bindgen(start)]
fn throw_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

/// Does what the method of this name in `www/src/index.ts` promises, in a context of its own.
#[wasm_bindgen]
pub fn call(method: &str, text: &str, options: &str, sink: &Sink) -> String {
    let request = Request::new(text, serde_json::from_str(options).unwrap_or_default());
    let (key, outcome) = match answer(&request, method, sink) {
        Ok(value) => ("value", value),
        Err(error) => ("errors", request.describe([&error]).into()),
    };
    let mut answer = json!({ "messages": request.described_messages() });
    answer[key] = outcome;
    answer.to_string()
}

fn answer(request: &Request<'_>, method: &str, sink: &Sink) -> Result<Json> {
    let Request { ctx, registry, .. } = request;
    Ok(match method {
        "verify" => request.parse().map(|_| json!([]))?,
        "opt" => ir::print(ctx, &request.optimized()?, request.printing()).into(),
        "steps" => steps::record(request),
        "pipeline" => request.lowering(&request.transformed()?)?.one_pass_per_step().step_texts().into(),
        "passes" => listings::passes(registry),
        "dialects" => listings::dialects(ctx),
        "llvmIr" => {
            let (mut module, mut text) = (request.transformed()?, String::new());
            request.lower(&mut module)?;
            llvm_text::export(ctx, &module, &Default::default(), &mut text)?;
            text.into()
        }
        "craneliftIr" => wasm::clif_text(ctx, registry, request.transformed()?, &request.building()?)?.into(),
        "controlFlow" => control_flow::describe(ctx, &request.optimized()?, request.printing()),
        "upgrade" => {
            let upgraded = terrace::upgrade(ctx, request.name(), request.text)?;
            json!({ "text": upgraded.text, "warnings": request.describe(&upgraded.warnings) })
        }
        "build" => {
            sink.keep(&wasm::build(ctx, registry, request.transformed()?, &request.building()?)?);
            Json::Null
        }
        _ => ir::bail!(ir::Loc::UNKNOWN, "the compiler has no method '{method}'"),
    })
}

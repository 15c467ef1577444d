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

    /// `Call` of `www/src/compiler/bindings.d.ts`.
    pub type Call;

    #[wasm_bindgen(method, getter)]
    fn method(this: &Call) -> String;

    #[wasm_bindgen(method, getter)]
    fn text(this: &Call) -> String;

    #[wasm_bindgen(method, getter)]
    fn options(this: &Call) -> String;

    #[wasm_bindgen(method)]
    fn keep(this: &Call, bytes: &[u8]);

    #[wasm_bindgen(method)]
    fn reply(this: &Call, answer: &str);
}

/// A panic would otherwise be a trap with no message.
#[wasm_bindgen(start)]
fn throw_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

/// Does what a method of `www/src/index.ts` promises, in a context of its own. It takes one object and returns nothing,
/// so that it needs no bindings and can be entered on another stack.
#[wasm_bindgen]
pub fn serve(call: &Call) {
    let text = call.text();
    let request = Request::new(&text, serde_json::from_str(&call.options()).unwrap_or_default());
    let (key, outcome) = match answer(&request, call) {
        Ok(value) => ("value", value),
        Err(error) => ("errors", request.describe([&error]).into()),
    };
    let mut answer = json!({ "messages": request.described_messages() });
    answer[key] = outcome;
    call.reply(&answer.to_string());
}

fn answer(request: &Request<'_>, call: &Call) -> Result<Json> {
    let Request { ctx, registry, .. } = request;
    Ok(match call.method().as_str() {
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
            call.keep(&wasm::build(ctx, registry, request.transformed()?, &request.building()?)?);
            Json::Null
        }
        method => ir::bail!(ir::Loc::UNKNOWN, "the compiler has no method '{method}'"),
    })
}

//! What the targets share. A panic is a finding.

mod findings;
pub mod mutate;

use libfuzzer_sys::Corpus;
use terrace::ir::{self, Body, Context, Diagnostic, ParseOptions, PrintOptions, Result};
use terrace::llvm_text::{self, ExportOptions};
use terrace::passes::{Pipeline, Registry};
use terrace::{Settings, wasm};

/// Declares a target that reads text. `$work` gets a context and the text.
#[macro_export]
macro_rules! text_target {
    ($work:expr) => {
        libfuzzer_sys::fuzz_target!(|text: &str| -> libfuzzer_sys::Corpus { $crate::attempt(text, $work) });
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::mutate::text(data, size, max_size, seed)
        });
    };
}

fn context() -> Context {
    let mut ctx = terrace::context();
    ctx.set_threading(false);
    ctx
}

/// Gives `work` a fresh context, and the stack that input up to the limits needs. Its error must render.
pub fn attempt(text: &str, work: fn(&Context, &str) -> Result<()>) -> Corpus {
    let run = || {
        let ctx = context();
        if let Err(error) = work(&ctx, text) {
            assert!(error.render(&ctx).contains("error: "));
        }
    };
    let thread = std::thread::Builder::new().stack_size(ir::parallel::STACK_SIZE);
    let on_thread =
        || std::thread::scope(|scope| drop(thread.spawn_scoped(scope, run).expect("a thread starts").join()));
    if findings::record(text, on_thread) { Corpus::Keep } else { Corpus::Reject }
}

/// Parses and verifies a text, in which other dialects may appear.
pub fn read(ctx: &Context, text: &str) -> Result<Body> {
    let module = ir::parse(ctx, ctx.add_source("input", text), ParseOptions::default().allow_unregistered(true))?;
    ir::verify(ctx, &module).map(|()| module)
}

/// What is printed, in either form, must read back as the same module.
pub fn assert_reads_back(ctx: &Context, module: &Body) {
    for generic in [false, true] {
        let options = || PrintOptions::default().generic(generic);
        let mut text = ir::print(ctx, module, options());
        for round in 0.. {
            // Resources and distinct attributes are numbered anew in a context that has seen them.
            let fresh = context();
            let copy = read(&fresh, &text).unwrap_or_else(|error| panic!("{}in\n{text}", error.render(&fresh)));
            let again = ir::print(&fresh, &copy, options());
            if again == text {
                break;
            }
            // With no such line, one text has lines that the other lacks.
            let (before, after) = text.lines().zip(again.lines()).find(|(a, b)| a != b).unwrap_or_default();
            // As in MLIR, reading may simplify an affine expression a little further.
            let op = before.split([' ', '"', '(']).find(|word| word.contains('.')).unwrap_or_default();
            assert!(before.contains("affine") && round < 8, "{op} reads back as another:\n{before}\n{after}");
            text = again;
        }
    }
}

/// Passes must not leave invalid IR, except where the verifier is the one that is meant to notice.
fn assert_is_the_inputs_fault(ctx: &Context, error: &Diagnostic, passes: &str) {
    let text = error.render(ctx);
    // A conversion ran before `lower-affine`, or a `func.func` held an `llvm.return` that did not fit it.
    let is_excused = text.contains("cannot take operand") && passes.contains("vm") || text.contains("error: 'llvm.return' ");
    assert!(is_excused || !text.contains("the IR was valid"), "{text}{passes}");
}

/// Vectors are unrolled, so a large one takes seconds without being a hang.
fn has_large_vector(ctx: &Context, module: &Body) -> bool {
    let is_large = |ty: ir::Type| ty.as_vector(ctx).is_some() && ty.element_count(ctx).is_none_or(|count| count > 1024);
    let mut found = false;
    module.walk_deep(&mut |body, op| {
        found |= body.types_of(body.operands(op)).into_iter().chain(body.result_types(op)).any(is_large);
    });
    found
}

/// Any pass handles a verified module or refuses it, and leaves valid IR.
pub fn run_any_passes(ctx: &Context, module: &mut Body, rng: &mut fastrand::Rng) -> Result<()> {
    if has_large_vector(ctx, module) {
        return Ok(());
    }
    let registry = Registry::new();
    let is_quiet = |name: &&str| !name.starts_with("print-") && !name.starts_with("view-");
    let names: Vec<_> = registry.passes().map(|pass| pass.name).filter(is_quiet).collect();
    let mut done = String::new();
    for _ in 0..rng.usize(1..=12) {
        let (name, mut pipeline) = (names[rng.usize(..names.len())], Pipeline::new());
        if pipeline.add(&registry, name, "").is_ok() {
            done += &format!(" --{name}");
            pipeline.run(ctx, module).inspect_err(|error| assert_is_the_inputs_fault(ctx, error, &done))?;
        }
    }
    Ok(())
}

/// A verified module becomes LLVM IR or, through Cranelift, WebAssembly, or it gets a diagnostic.
pub fn compile(ctx: &Context, mut module: Body, rng: &mut fastrand::Rng) -> Result<()> {
    if has_large_vector(ctx, &module) {
        return Ok(());
    }
    let (registry, mut settings) = (Registry::new(), Settings::default());
    (settings.checked, settings.level) = (rng.u8(..4) == 0, if rng.u8(..4) == 0 { 0 } else { settings.level });
    let result = if rng.bool() {
        let mut options = wasm::Options::default();
        options.settings = settings;
        wasm::build(ctx, &registry, module, &options).map(drop)
    } else {
        terrace::lower(ctx, &registry, &mut module, settings)
            .and_then(|()| llvm_text::export(ctx, &module, &ExportOptions::default(), &mut String::new()))
    };
    result.inspect_err(|error| assert_is_the_inputs_fault(ctx, error, &format!("{settings:?}")))
}

/// Choices that follow from an input, so that it does the same each time.
pub fn choices(text: &str) -> fastrand::Rng {
    fastrand::Rng::with_seed(text.bytes().fold(0u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into())))
}

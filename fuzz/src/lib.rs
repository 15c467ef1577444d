//! What the targets share. A panic is a finding.

use terrace::ir::{self, Body, Context, ParseOptions, PrintOptions, Result};
use terrace::llvm_text::{self, ExportOptions};
use terrace::passes::Registry;

/// Gives `work` a fresh context, and the stack that input up to the limits needs. Its error must render.
pub fn attempt(work: impl FnOnce(&Context) -> Result<()> + Send) {
    let run = || {
        let mut ctx = terrace::context();
        ctx.set_threading(false);
        if let Err(error) = work(&ctx) {
            assert!(error.render(&ctx).contains("error: "));
        }
    };
    let thread = std::thread::Builder::new().stack_size(ir::parallel::STACK_SIZE);
    std::thread::scope(|scope| drop(thread.spawn_scoped(scope, run).expect("a thread starts")));
}

/// Parses and verifies a text, in which other dialects may appear.
pub fn read(ctx: &Context, text: &str) -> Result<Body> {
    let module = ir::parse(ctx, ctx.add_source("input", text), ParseOptions::default().allow_unregistered(true))?;
    ir::verify(ctx, &module).map(|()| module)
}

/// What is printed, in either form, must read back as the same module.
pub fn assert_reads_back(ctx: &Context, module: &Body) {
    let print = |module: &Body, generic| ir::print(ctx, module, PrintOptions::default().generic(generic));
    for generic in [false, true] {
        let text = print(module, generic);
        // Resources and distinct attributes are numbered anew in a context that has seen them.
        let mut fresh = terrace::context();
        fresh.set_threading(false);
        let copy = read(&fresh, &text).unwrap_or_else(|error| panic!("{}in\n{text}", error.render(&fresh)));
        let again = ir::print(&fresh, &copy, PrintOptions::default().generic(generic));
        assert!(again == text, "this:\n{text}\nreads back as:\n{again}");
    }
}

/// A verified module is lowered and exported, or gets a diagnostic. The passes must not leave invalid IR.
pub fn compile(ctx: &Context, mut module: Body, checked: bool) -> Result<()> {
    let mut settings = terrace::Settings::default();
    settings.checked = checked;
    terrace::lower(ctx, &Registry::new(), &mut module, settings).inspect_err(|error| {
        assert!(!error.help().is_some_and(|help| help.contains("the IR was valid")), "{}", error.render(ctx));
    })?;
    llvm_text::export(ctx, &module, &ExportOptions::default(), &mut String::new())
}

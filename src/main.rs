//! The `terrace` command.

use std::process::ExitCode;

use terrace::ir::{self, ParseOptions, PrintOptions};

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(2).collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument.trim_start_matches('-') == flag);
    let file = arguments.iter().find(|argument| !argument.starts_with('-'));
    let text = file.map_or_else(|| std::io::read_to_string(std::io::stdin()), std::fs::read_to_string);
    let Ok(text) = text.inspect_err(|error| eprintln!("error: {error}")) else { return ExitCode::FAILURE };
    let ctx = terrace::context();
    let source = ctx.add_source(file.map_or("<stdin>", String::as_str), text);
    let options = ParseOptions::default().allow_unregistered(has("allow-unregistered-dialect"));
    match ir::parse(&ctx, source, options).and_then(|module| ir::verify(&ctx, &module).map(|()| module)) {
        Ok(module) => {
            let mut options = PrintOptions::default().generic(has("mlir-print-op-generic"));
            options.debug_info = has("mlir-print-debuginfo");
            println!("{}", ir::print(&ctx, &module, options));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprint!("{}", error.render(&ctx));
            ExitCode::FAILURE
        }
    }
}

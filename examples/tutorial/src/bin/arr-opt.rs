//! `terrace opt`, with the array language.

fn main() -> std::process::ExitCode {
    let (ctx, registry) = terrace_tutorial::setup();
    terrace::cli::main(ctx, registry)
}

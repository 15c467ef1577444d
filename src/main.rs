//! The `terrace` command.

fn main() -> std::process::ExitCode {
    terrace::cli::main(terrace::context(), terrace::passes::Registry::new())
}

//! What a Rust tool pays for the JIT: the time from the builder to a first call, and memory over many modules.
//!
//! `cargo bench --bench embedding`

use std::time::Instant;

use terrace::dialects::{arith, func};
use terrace::ir::{Builder, Context, Loc, Result, Type, builtin};
use terrace::jit::{Module, Options};
use terrace::passes::Registry;

const ROUNDS: usize = 10_000;

/// Builds `x * x + y`, compiles it, calls it and drops it.
#[allow(unsafe_code)]
fn round(ctx: &Context, registry: &Registry, x: i64) -> Result<i64> {
    let mut module = builtin::Module::new_body(Loc::UNKNOWN);
    let ty = ctx.function_type(&[Type::I64; 2], &[Type::I64]);
    func::Func::define(&mut Builder::at_root(ctx, &mut module), "f", ty, |b, arguments| {
        let square = arith::MulI::emit(b, arguments[0], arguments[0]);
        let sum = arith::AddI::emit(b, square, arguments[1]);
        func::Return::build(b, &[sum]);
    });
    terrace::ir::verify(ctx, &module)?;
    let module = Module::compile(ctx, registry, module, Options::default())?;
    // SAFETY: the function touches no memory.
    unsafe { module.function("f")?.call((x, 1i64)) }
}

fn memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let lines = status.lines().filter(|line| line.starts_with("VmSize") || line.starts_with("VmRSS"));
    Vec::from_iter(lines.flat_map(str::split_whitespace)).join(" ")
}

fn main() -> Result<()> {
    let (ctx, registry, mut times) = (terrace::context(), Registry::new(), vec![1.0; ROUNDS]);
    for (x, time) in (0..).zip(&mut times) {
        let start = Instant::now();
        assert_eq!(round(&ctx, &registry, x)?, x * x + 1);
        *time = start.elapsed().as_secs_f64() * 1e3;
        if x == 99 || x + 1 == ROUNDS as i64 {
            println!("after {:5} rounds: {}", x + 1, memory());
        }
    }
    times.sort_by(f64::total_cmp);
    println!(
        "build, compile, call and drop: median {:.3} ms, 99th percentile {:.3} ms",
        times[ROUNDS / 2],
        times[ROUNDS / 100 * 99]
    );
    Ok(())
}

//! Optimisations of Cranelift IR, around Cranelift's own mid-end. That one simplifies and hoists pure operations, but
//! leaves control flow, calls and addresses as it finds them. None of this needs an ISA.

mod addresses;
mod duplicate;
mod graph;
mod inline;
mod layout;
mod loads;
mod order;
#[cfg(all(test, feature = "jit"))]
mod tests;
mod tidy;
mod unroll;

use std::sync::LazyLock;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Function;
use cranelift_codegen::settings::{self, Configurable, Flags};
use cranelift_codegen::{CodegenResult, Context};

pub(crate) use inline::{inline_calls, is_worth_inlining};
pub(crate) use tidy::tidy;

/// The verifier needs an ISA for some instructions, so it is left to the output.
static MID_END_FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let mut flags = settings::builder();
    flags.set("enable_verifier", "false").expect("Cranelift has this setting");
    Flags::new(flags)
});

/// Optimises a tidy function. The result must be compiled without running the mid-end again, which would undo the
/// choice of addresses.
pub(crate) fn optimize(mut function: Function, unroll_loops: bool) -> CodegenResult<Function> {
    // Threading one branch can expose the next, as in a chain of `&&`.
    for _ in 0..3 {
        if !duplicate::thread_jumps(&mut function) {
            break;
        }
        tidy(&mut function);
    }
    if duplicate::rotate_loops(&mut function) {
        tidy(&mut function);
    }
    if unroll_loops && unroll::unroll_loops(&mut function) {
        tidy(&mut function);
    }
    layout::add_preheaders(&mut function);

    let mut context = Context::for_function(function);
    context.flowgraph();
    context.egraph_pass(&*MID_END_FLAGS, &mut ControlPlane::default())?;
    let mut function = context.func;

    tidy::remove_unreachable_blocks(&mut function);
    function.dfg.resolve_all_aliases();
    let graph = graph::Graph::of(&function);
    addresses::simplify_addresses(&mut function, &graph);
    loads::remove_repeated_loads(&mut function, &graph);
    tidy::remove_dead_code(&mut function);
    order::delay_accesses(&mut function, &graph);
    layout::keep_loops_together(&mut function, &graph);
    Ok(function)
}

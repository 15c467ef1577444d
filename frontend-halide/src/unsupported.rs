//! Finds the features of a schedule that Terrace cannot run. They would otherwise show as a puzzling first symptom.

use terrace_ir::{Diagnostic, Loc, Result};

use crate::Type;
use crate::tree::{ExprKind, Module, Node, StmtKind, walk};

pub(crate) const GPU: (&str, &str) =
    ("a GPU schedule", "schedule the pipeline for the processor, with a target that has no GPU");
const EXTERN: (&str, &str) = ("an extern stage", "define the stage in Halide, or make it an input of the pipeline");

/// A part of a function's name, what it is a sign of, and the fix.
const SIGNS: [(&str, (&str, &str)); 11] = [
    ("_initialize_kernels", GPU),
    ("_device_interface", GPU),
    ("halide_device_", GPU),
    ("halide_copy_to_", GPU),
    ("halide_semaphore_", ("an asynchronous stage", "remove 'async' from the schedule")),
    ("halide_do_parallel_tasks", ("an asynchronous stage", "remove 'async' from the schedule")),
    ("halide_memoization_", ("a memoized stage", "remove 'memoize' from the schedule")),
    ("halide_profiler_", ("Halide's profiler", "remove 'profile' from the target")),
    ("halide_trace", ("tracing", "remove the 'trace_' calls, and those features of the target")),
    ("halide_print", ("printing", "remove 'print' and 'print_when', and 'debug' from the target")),
    ("halide_debug_to_file", ("'debug_to_file'", "make the stage an output of the pipeline")),
];

pub(crate) fn check(module: &Module) -> Result<()> {
    let mut first = None;
    let mut visit = |node| {
        let found = match node {
            Node::Stmt(stmt) => match &stmt.kind {
                StmtKind::For { style, .. } if style.starts_with("gpu") => Some((stmt.loc, GPU)),
                _ => None,
            },
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Call { name, ty, arguments } => {
                    let is_halides = name.trim_start_matches('_').starts_with("halide_") || name == "make_struct";
                    let is_buffer = |name: &str| name.ends_with(".buffer") || name.ends_with(".bounds_query");
                    let takes_buffer = arguments.iter().filter_map(|argument| argument.as_variable()).any(is_buffer);
                    let sign = SIGNS.iter().find(|(part, _)| name.contains(part)).map(|&(_, sign)| sign);
                    let is_stage = takes_buffer && *ty == Type::I32 && !is_halides;
                    sign.or(is_stage.then_some(EXTERN)).map(|sign| (expr.loc, sign))
                }
                _ => None,
            },
        };
        first = first.or(found);
    };
    module.functions.iter().for_each(|function| walk(&function.body, &mut visit));
    first.map_or(Ok(()), |(loc, feature)| Err(error(loc, feature)))
}

pub(crate) fn error(loc: Loc, (what, fix): (&str, &str)) -> Diagnostic {
    Diagnostic::error(loc, format!("this belongs to {what}, which Terrace does not support")).with_help(fix)
}

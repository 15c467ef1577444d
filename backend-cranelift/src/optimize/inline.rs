//! Inlines calls of small functions.

use std::borrow::Cow;

use cranelift_codegen::inline::{Inline, InlineCommand};
use cranelift_codegen::ir::{ArgumentPurpose, FuncRef, Function, Inst, Opcode, SourceLoc, Value};
use cranelift_codegen::{CodegenResult, Context};

use super::graph::size;
use crate::names;

const LARGEST_CALLEE: usize = 48;
const LARGEST_CALLEE_FRAME: u32 = 256;
/// How many instructions one caller may gain.
const GROWTH: usize = 2000;

/// Whether a tidy function is small and does not depend on having a frame of its own.
pub(crate) fn is_worth_inlining(function: &Function) -> bool {
    let mut insts = function.layout.blocks().flat_map(|block| function.layout.block_insts(block));
    total_size(function) <= LARGEST_CALLEE
        && function.fixed_stack_size() <= LARGEST_CALLEE_FRAME
        && !function
            .signature
            .params
            .iter()
            .any(|parameter| matches!(parameter.purpose, ArgumentPurpose::StructArgument(_)))
        && !insts.any(|inst| function.dfg.insts[inst].opcode() == Opcode::GetFramePointer)
}

fn total_size(function: &Function) -> usize {
    function.layout.blocks().map(|block| size(function, block)).sum()
}

/// Inlines, one level deep, the calls for which `body_of` supplies the callee. The result is tidy.
pub(crate) fn inline_calls<'a>(
    caller: Function,
    body_of: &dyn Fn(&str) -> Option<&'a Function>,
) -> CodegenResult<Function> {
    let mut context = Context::for_function(caller);
    let mut inliner = Inliner { body_of, room: GROWTH, sites: Vec::new() };
    let changed = context.inline(&mut inliner)?;
    let mut function = context.func;
    if changed {
        // Cranelift drops the callee's locations, so its instructions take that of the call.
        let insts: Vec<Inst> = function.layout.blocks().flat_map(|block| function.layout.block_insts(block)).collect();
        for inst in insts {
            if let Some(site) = inliner.sites.partition_point(|&(first, _)| first <= inst.as_u32()).checked_sub(1) {
                function.set_srcloc(inst, inliner.sites[site].1);
            }
        }
        super::tidy(&mut function);
    }
    Ok(function)
}

struct Inliner<'a, 'b> {
    body_of: &'b dyn Fn(&str) -> Option<&'a Function>,
    room: usize,
    /// For each inlined call, the number of the first new instruction, and the call's location.
    sites: Vec<(u32, SourceLoc)>,
}

impl Inline for Inliner<'_, '_> {
    fn inline(&mut self, caller: &Function, call: Inst, _: Opcode, callee: FuncRef, _: &[Value]) -> InlineCommand<'_> {
        let declared = &caller.dfg.ext_funcs[callee];
        let body = names::symbol(&declared.name).and_then(self.body_of);
        let Some(body) = body.filter(|body| body.signature == caller.dfg.signatures[declared.signature]) else {
            return InlineCommand::KeepCall;
        };
        let Some(room) = self.room.checked_sub(total_size(body)) else { return InlineCommand::KeepCall };
        self.room = room;
        self.sites.push((caller.dfg.num_insts() as u32, caller.srcloc(call)));
        InlineCommand::Inline { callee: Cow::Borrowed(body), visit_callee: false }
    }
}

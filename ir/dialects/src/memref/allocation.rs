//! Allocating and freeing.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{RegionFlow, SlotAllocation, StackUse};

use super::{
    Alignment, BufferRole, DIALECT, layout, ranked, verify_dynamic_sizes, verify_plain_layouts, verify_same_element,
    verify_same_space,
};

ops! {
    template Allocation {
        operands: { dynamicSizes* = Type::INDEX, symbolOperands* = Type::INDEX },
        results: { memref: MEMREF },
        attrs: { alignment?: Alignment },
        effects: [Allocate(memref)],
        format: "($dynamicSizes){[$symbolOperands]}%attrs : %type(memref)",
        verify: [verify_allocation],
    }

    /// Allocates a buffer on the heap, given its dynamic sizes and the symbols of its layout.
    Alloc = "memref.alloc": Allocation { interfaces: [BufferRole::HeapAllocation], result_name: "alloc" }

    /// Allocates a buffer on the stack. It lives until its function or `memref.alloca_scope` ends.
    Alloca = "memref.alloca": Allocation { verify: [verify_in_scope], result_name: "alloca", interfaces: [StackUse::ALWAYS, SLOT] }

    /// Gives a one-dimensional heap buffer another size, and keeps the elements that fit. The source may be freed.
    Realloc = "memref.realloc" {
        operands: { source: ONE_DIMENSIONAL, dynamicResultSize? = Type::INDEX },
        results: { result: ONE_DIMENSIONAL },
        attrs: { alignment?: Alignment },
        effects: [Read(source), Free(source), Allocate(result)],
        format: " $source{($dynamicResultSize)}%attrs : %type(source) to %type(result)",
        verify: [verify_plain_layouts, verify_same_space, verify_same_element, verify_realloc],
    }

    /// Frees a buffer that `memref.alloc` made.
    Dealloc = "memref.dealloc" {
        operands: { memref: ANY_MEMREF },
        effects: [Free(memref)],
        format: " $memref%attrs : %type(memref)",
    }

    /// Runs its region, and then frees what that allocated on the stack.
    AllocaScope = "memref.alloca_scope" {
        results: { results*: ANY },
        regions: { bodyRegion },
        traits: [ALLOCATION_SCOPE, RECURSIVE_EFFECTS, SINGLE_BLOCK, NO_REGION_ARGUMENTS],
        interfaces: [RegionFlow::ONCE],
        implicit_terminator: AllocaScopeReturn,
        parse: parse_scope,
        print: print_scope,
        verify_regions: verify_scope,
    }

    /// Gives the results of a `memref.alloca_scope`.
    AllocaScopeReturn = "memref.alloca_scope.return" {
        operands: { results*: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [AllocaScope],
        format: "%attrs{ $results : %type(results)}",
    }
}

const SLOT: SlotAllocation = SlotAllocation {
    content: |ctx, body, op| {
        let ty = body.type_of(body.result(op, 0));
        ty.element(ctx).filter(|_| ty.element_count(ctx) == Some(1))
    },
    initial: |b, ty| crate::ub::Poison::emit(b, ty),
};

const ONE_DIMENSIONAL: TypeConstraint =
    TypeConstraint::new("a memref of rank 1", |ctx, ty| ty.as_memref(ctx).is_some_and(|memref| memref.rank() == 1));

fn verify_allocation(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    verify_sizes_and_symbols(ctx, body, op, body.operand_group(op, 0), body.operand_group(op, 1))
}

/// Checks the operands that an op gives for the memref that it allocates.
pub(crate) fn verify_sizes_and_symbols(
    ctx: &Context,
    body: &Body,
    op: Op,
    sizes: &[Value],
    symbols: &[Value],
) -> Result<()> {
    verify_dynamic_sizes(ctx, body, op, sizes)?;
    let wanted = layout::symbol_count(ctx, ranked(ctx, body, body.result(op, 0)));
    let found = symbols.len();
    ensure!(found == wanted, body, op, "needs {} for its layout, but has {found}", plural(wanted, "symbol operand"));
    Ok(())
}

fn verify_in_scope(_: &Context, body: &Body, op: Op) -> Result<()> {
    let has_scope = body.ancestors(op).any(|outer| body.has_trait(outer, Traits::ALLOCATION_SCOPE));
    ensure!(has_scope, body, op, "must be inside a function, or another op that frees it");
    Ok(())
}

fn verify_realloc(ctx: &Context, body: &Body, op: Realloc) -> Result<()> {
    verify_dynamic_sizes(ctx, body, op.0, op.dynamic_result_size(body).as_slice())
}

fn parse_scope(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    state.result_types.extend(p.optional_arrow_types()?);
    p.terminated_region(state, &[])?;
    p.attr_dict(state)
}

fn print_scope(p: &mut Printer<'_>, body: &Body, op: AllocaScope) {
    p.write(" ");
    if !op.results(body).is_empty() {
        p.list(" -> (", body.result_types(op.0), ")", Printer::ty);
    }
    p.write(" ");
    p.terminated_region(body, op.body_region(body), RegionStyle::NO_ARGUMENTS);
    p.attr_dict(body, op, &[]);
}

fn verify_scope(ctx: &Context, body: &Body, op: AllocaScope) -> Result<()> {
    let Some(end) = body.entry_block(op.body_region(body)).and_then(|block| body.last_op(block)) else {
        return Err(body.error(op, "needs a block in its region"));
    };
    let (found, wanted) = (body.types_of(body.operands(end)), body.result_types(op.0));
    let [found_text, wanted_text] = [&found, &wanted].map(|types| move || Type::display_list(ctx, types));
    ensure!(found == wanted, body, op, "has the results {}, but its region returns {}", wanted_text(), found_text());
    Ok(())
}

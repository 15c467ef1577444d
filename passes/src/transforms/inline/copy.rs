//! Replacing one call by a copy of its callee.

use smallvec::SmallVec;
use terrace_ir::decl::Traits;
use terrace_ir::interfaces::{Call, CallSite, Callable, Function, Inlinable, InlinedOps, StackUse};
use terrace_ir::{
    Analysis, Attr, AttrKind, Block, Body, Builder, Context, InsertPoint, Loc, Location, Op, Region, Symbols, Type,
    Value, ValueMap,
};

use crate::Values;

/// A location records at most this many calls, so that a long chain of them stays printable.
const CALL_SITE_LIMIT: usize = 64;

/// What inlining needs to know of a function's body.
pub(super) struct Summary {
    /// The number of ops.
    pub size: usize,
    pub can_be_copied: bool,
    pub uses_stack: bool,
    /// Whether it is one block that returns, so that it can stand in any region.
    is_straight: bool,
    /// Whether some ops are [`Inlinable::WhereValid`], and whether any of those has regions.
    has_rules: bool,
    has_ruled_regions: bool,
}

fn region_of(function: &Body) -> Region {
    function.regions(function.root())[0]
}

fn result_types<'c>(ctx: &'c Context, function: &Body) -> &'c [Type] {
    let interface = function.def(function.root()).interface::<Function>();
    interface.map_or(&[], |interface| (interface.signature)(ctx, function, function.root()).1)
}

impl Analysis for Summary {
    fn compute(ctx: &Context, function: &Body) -> Self {
        let (root, results) = (function.root(), result_types(ctx, function));
        let is_return = |op| function.has_trait(op, Traits::RETURN_LIKE);
        let last = function.single_block(region_of(function)).and_then(|block| function.last_op(block));
        let mut summary = Self {
            size: 0,
            can_be_copied: true,
            uses_stack: StackUse::is_inside(ctx, function, root),
            is_straight: last.is_some_and(is_return),
            has_rules: false,
            has_ruled_regions: false,
        };
        function.walk(root, &mut |op| {
            let (def, is_top_level) = (function.def(op), function.parent_op(op) == Some(root));
            summary.size += 1;
            summary.can_be_copied &= if is_top_level && is_return(op) {
                *function.types_of(function.operands(op)) == *results
            } else {
                let is_bound = def.has(Traits::SYMBOL) || (is_top_level && !def.parents.is_empty());
                def.dialect.inlinable != Inlinable::Never && !is_bound
            };
            if def.dialect.inlinable == Inlinable::WhereValid {
                summary.has_rules = true;
                summary.has_ruled_regions |= !function.regions(op).is_empty();
            }
        });
        summary
    }
}

fn callable_of(function: &Body) -> &'static Callable {
    function.def(function.root()).interface().expect("the call graph holds only callable functions")
}

/// Whether the function lets itself be inlined.
pub(super) fn is_allowed(ctx: &Context, function: &Body, symbols: &Symbols<'_>) -> bool {
    let callable = callable_of(function);
    function.attr(ctx, function.root(), "no_inline").is_none()
        && (callable.is_final)(ctx, function)
        && (callable.allows)(ctx, function, symbols)
}

/// Inlines those of the calls that can be. They are in the order of the text, each with its callee among the symbols.
pub(super) fn inline_calls(ctx: &Context, caller: &mut Body, calls: &[(Op, Op)], symbols: &Symbols<'_>) {
    let calls = calls.iter().map(|&(call, callee)| {
        let callee = symbols.body().open(callee).0;
        (call, callee, callee.analysis::<Summary>(ctx))
    });
    let (straight, branching): (Vec<_>, Vec<_>) = calls.partition(|(.., summary)| summary.is_straight);
    let mut b = Builder::new(ctx, caller);
    // Splitting a block moves what follows the call, so that goes from the end.
    for (call, callee, summary) in straight.into_iter().chain(branching.into_iter().rev()) {
        let site = CallSite::new(&b, call, callee, symbols, summary.uses_stack);
        inline_call(&mut b, &site, &summary);
    }
}

fn inline_call(b: &mut Builder<'_>, site: &CallSite<'_>, summary: &Summary) -> Option<()> {
    let (ctx, call, callee, callable) = (b.ctx, site.call, site.callee, callable_of(site.callee));
    let (parent, entry) = (b.parent_op(call)?, callee.entry_block(region_of(callee))?);
    let passed = (b.def(call).interface::<Call>()?.arguments)(ctx, b, call);
    let given = [b.types_of(&b.operands(call)[passed.clone()]), b.result_types(call)];
    let wanted = [&callee.types_of(callee.arguments(entry))[..], result_types(ctx, callee)];
    let fits = |(given, wanted): (&SmallVec<_>, &[Type])| {
        **given == *wanted || (given.len() == wanted.len() && callable.convert.is_some())
    };
    let may_branch = parent == b.root() && callable.branch.and(callable_of(b).branch).is_some();
    let needs_check =
        summary.has_rules && (!b.has_trait(parent, Traits::AFFINE_SCOPE) || (site.may_repeat && summary.uses_stack));
    let is_possible = given.iter().zip(wanted).all(fits)
        && !b.has_trait(call, Traits::TERMINATOR)
        && b.attr(ctx, call, "no_inline").is_none()
        && (summary.is_straight || may_branch)
        && (!needs_check || (summary.is_straight && !summary.has_ruled_regions && !summary.uses_stack))
        && (callable.allows_at)(ctx, b, site);
    is_possible.then_some(())?;

    b.move_before(call);
    (callable.prepare)(b, site);
    b.move_before(call);
    let arguments = converted(b, callable, &Values::from_slice(&b.operands(call)[passed]), wanted[0]);
    let (first_new, mut map) = (b.op_capacity(), ValueMap::default());
    let continuation = copy_body(b, site, summary.is_straight, &arguments, &mut map);
    let ops: Vec<Op> = b.ops_created_from(first_new).collect();
    let region = b.parent_region(call);
    let top_level = ops.iter().copied().filter(|&op| b.parent_region(op) == region);
    if needs_check && !ops.iter().all(|&op| is_valid_here(ctx, b, op)) {
        top_level.rev().collect::<Vec<_>>().into_iter().for_each(|op| b.erase(op));
        return None;
    }
    let returns: Vec<Op> = top_level.filter(|&op| b.has_trait(op, Traits::RETURN_LIKE)).collect();
    let caller = b.loc(call).to_attr(ctx);
    for &op in &ops {
        let loc = called_from(ctx, b.loc(op), caller);
        b.set_loc(op, loc);
    }
    (callable.finish)(b, site, &InlinedOps { ops: &ops, returns: &returns, map: &map });

    let mut results = Values::new();
    for exit in returns {
        results = b.operands(exit).into();
        b.move_before(exit);
        callable.branch.zip(continuation).into_iter().for_each(|(branch, target)| branch(b, target, &results));
        b.erase(exit);
    }
    b.move_before(call);
    if let Some(block) = continuation {
        let loc = b.loc;
        results = wanted[1].iter().map(|&ty| b.add_argument(block, ty, loc)).collect();
    }
    let results = converted(b, callable, &results, &given[1]);
    b.replace(call, &results);
    Some(())
}

fn converted(b: &mut Builder<'_>, callable: &Callable, values: &[Value], types: &[Type]) -> Values {
    let convert = |(&value, &ty): (&Value, &Type)| match callable.convert {
        Some(convert) if b.type_of(value) != ty => convert(b, value, ty),
        _ => value,
    };
    values.iter().zip(types).map(convert).collect()
}

/// Puts a copy before the call. If that needs blocks, returns the one that now starts with the call.
fn copy_body(
    b: &mut Builder<'_>,
    site: &CallSite<'_>,
    is_straight: bool,
    arguments: &[Value],
    map: &mut ValueMap,
) -> Option<Block> {
    let (callee, before_call) = (site.callee, InsertPoint::Before(site.call));
    let (entry, block) = (callee.entry_block(region_of(callee))?, b.parent_block(site.call)?);
    let map_arguments = |map: &mut ValueMap| {
        callee.arguments(entry).iter().zip(arguments).for_each(|(&from, &to)| map.insert(from, to))
    };
    if is_straight {
        map_arguments(map);
        for op in callee.ops(entry) {
            let copy = b.clone_op(Some(callee), op, map);
            b.insert(copy, before_call);
        }
        return None;
    }
    let (region, continuation) = (b.block_region(block)?, b.split_block(before_call));
    b.clone_region(Some(callee), region_of(callee), region, Some(continuation), map);
    b.inline_block(map.block(entry)?, InsertPoint::End(block), arguments);
    map_arguments(map);
    Some(continuation)
}

fn is_valid_here(ctx: &Context, body: &Body, op: Op) -> bool {
    let def = body.def(op);
    def.dialect.inlinable != Inlinable::WhereValid || def.verify.iter().all(|verify| verify(ctx, body, op).is_ok())
}

fn called_from(ctx: &Context, loc: Loc, caller: Attr) -> Loc {
    let inner = |attr: &Attr| match attr.kind(ctx) {
        &AttrKind::Location(Location::CallSite { callee, .. }) => Some(callee),
        _ => None,
    };
    if std::iter::successors(loc.stored_attr(), inner).nth(CALL_SITE_LIMIT).is_some() {
        return loc;
    }
    Loc::from_attr(ctx.location(Location::CallSite { callee: loc.to_attr(ctx), caller }))
}

//! Ops that make buffers and views, and reach their elements.

use terrace_ir::DYNAMIC;
use terrace_ir::affine::AffineMap;
use terrace_ir::decl::prelude::*;

use super::types::{BUFFER, RANGE, VIEW, viewed};
use super::{BufferType, DIALECT, RangeType, ViewType};
use crate::memref::{Alignment, BareMap};

ops! {
    /// Allocates a buffer, given its size if the type has none.
    BufferAlloc = "linalg.buffer_alloc" {
        operands: { size? = Type::INDEX },
        results: { buffer: BUFFER },
        attrs: { alignment?: Alignment },
        effects: [Allocate(buffer)],
        format: "{ $size}%attrs : %type(buffer)",
        verify: verify_alloc,
    }

    /// Frees a buffer.
    BufferDealloc = "linalg.buffer_dealloc" {
        operands: { buffer: BUFFER },
        effects: [Free(buffer)],
        format: " $buffer%attrs : %type(buffer)",
    }

    /// The number of elements in a buffer.
    BufferSize = "linalg.buffer_size" {
        operands: { buffer: BUFFER },
        results: { size = Type::INDEX },
        traits: [PURE],
        format: " $buffer%attrs : %type(buffer)",
    }

    /// Makes a range.
    Range = "linalg.range" {
        operands: { min = Type::INDEX, max = Type::INDEX, step = Type::INDEX },
        results: { result: RANGE },
        traits: [PURE],
        format: " $min:$max:$step%attrs : %type(result)",
    }

    /// A buffer as a row-major array, from its start. A stride is its range's step times the later ranges' maxima.
    View = "linalg.view" {
        operands: { buffer: BUFFER, ranges* = RangeType::get() },
        results: { result: VIEW },
        traits: [NO_EFFECTS],
        format: " $buffer[$ranges]%attrs : %type(buffer) -> %type(result)",
        verify: verify_view,
    }

    /// A part of a view. A range keeps its dimension, and is cut off at that dimension's size; an index drops it.
    Slice = "linalg.slice" {
        operands: { view: VIEW, indexings*: INDEXING },
        results: { result: VIEW },
        traits: [NO_EFFECTS],
        format: " $view[$indexings]%attrs : %SLICE_TYPES(view, indexings, result)",
        verify: verify_slice,
    }

    /// A slice that keeps the rank, given a minimum, a maximum and a step for each dimension.
    SubView = "linalg.subview" {
        operands: { view: VIEW, bounds* = Type::INDEX },
        results: { result = same(view) },
        traits: [NO_EFFECTS],
        format: " $view[$bounds]%attrs : %type(view)",
        verify: verify_subview,
    }

    /// The same elements, with dimension `n` moved to the place that the map's result `n` names.
    Transpose = "linalg.view_transpose" {
        custom_name: "linalg.transpose",
        operands: { view: VIEW },
        results: { result = same(view) },
        attrs: { permutation: BareMap },
        traits: [PURE],
        format: " $view $permutation%attrs : %type(view)",
        verify: verify_transpose,
        fold: fold_transpose,
    }

    /// The size of a dimension.
    Dim = "linalg.dim" {
        operands: { view: VIEW },
        results: { size = Type::INDEX },
        attrs: { index: Position },
        traits: [PURE],
        format: " $view, $index%attrs : %type(view)",
        verify: verify_dim,
    }

    /// Reads an element.
    Load = "linalg.load" {
        operands: { view: VIEW, indices* = Type::INDEX },
        results: { result = viewed(view) },
        effects: [Read(view)],
        format: " $view[$indices]%attrs : %type(view)",
        verify: verify_load,
    }

    /// Writes an element.
    Store = "linalg.store" {
        operands: { value = viewed(view), view: VIEW, indices* = Type::INDEX },
        effects: [Write(view)],
        format: " $value, $view[$indices]%attrs : %type(view)",
        verify: verify_store,
    }
}

attr_value!(pub Position: usize = "the number of a dimension",
    |ctx, attr| attr.as_i64(ctx)?.try_into().ok(), |dim| ctx.int(Type::INDEX, dim as i64),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        p.integer_as::<u32>("the number of a dimension").map(|dim| Self::encode(p.ctx, dim as usize))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.attr_without_type(attr);
    }
);

const INDEXING: TypeConstraint =
    TypeConstraint::new("a !linalg.range or an index", |ctx, ty| ty == Type::INDEX || (RANGE.accepts)(ctx, ty));

/// One list of types: the view's, those of the indexings, and the result's.
const SLICE_TYPES: Directive = Directive {
    parse: |p, fields, members| {
        let types = p.types()?;
        let [view, ref indexings @ .., result] = types[..] else { return Err(p.expected("',' and the result's type")) };
        fields.add_type(members[0], view);
        indexings.iter().for_each(|&ty| fields.add_type(members[1], ty));
        fields.add_type(members[2], result);
        Ok(())
    },
    print: |p, body, op, _| p.types(body.types_of(body.operands(op)).into_iter().chain(body.result_types(op))),
};

fn verify_alloc(ctx: &Context, body: &Body, op: BufferAlloc) -> Result<()> {
    let is_dynamic = BufferType(body.type_of(op.buffer(body))).size(ctx) == DYNAMIC;
    ensure!(!is_dynamic || op.size(body).is_some(), body, op, "needs a size, since its type has '?'");
    ensure!(is_dynamic || op.size(body).is_none(), body, op, "takes no size, since its type has one");
    Ok(())
}

fn verify_result(ctx: &Context, body: &Body, op: Op, rank: usize, element: Type) -> Result<()> {
    let (found, wanted) = (body.type_of(body.result(op, 0)), ViewType::get(ctx, rank, element));
    ensure!(found == wanted, body, op, "gives '{}' here, not '{}'", wanted.display(ctx), found.display(ctx));
    Ok(())
}

/// Checks that `operands` has `each` values for every dimension of the view.
fn verify_count(ctx: &Context, body: &Body, op: Op, view: Value, each: usize, operands: &[Value]) -> Result<()> {
    let (rank, found) = (ViewType::of(body, view).rank(ctx), operands.len());
    let wanted = || plural(each * rank, "operand");
    ensure!(
        found == each * rank,
        body,
        op,
        "needs {} in brackets for a view of rank {rank}, but has {found}",
        wanted()
    );
    Ok(())
}

fn verify_view(ctx: &Context, body: &Body, op: View) -> Result<()> {
    verify_result(ctx, body, op.0, op.ranges(body).len(), BufferType(body.type_of(op.buffer(body))).element(ctx))
}

fn verify_slice(ctx: &Context, body: &Body, op: Slice) -> Result<()> {
    verify_count(ctx, body, op.0, op.view(body), 1, op.indexings(body))?;
    let kept = op.indexings(body).iter().filter(|&&indexing| body.type_of(indexing) != Type::INDEX).count();
    verify_result(ctx, body, op.0, kept, ViewType::of(body, op.view(body)).element(ctx))
}

fn verify_subview(ctx: &Context, body: &Body, op: SubView) -> Result<()> {
    verify_count(ctx, body, op.0, op.view(body), 3, op.bounds(body))
}

fn verify_load(ctx: &Context, body: &Body, op: Load) -> Result<()> {
    verify_count(ctx, body, op.0, op.view(body), 1, op.indices(body))
}

fn verify_store(ctx: &Context, body: &Body, op: Store) -> Result<()> {
    verify_count(ctx, body, op.0, op.view(body), 1, op.indices(body))
}

fn verify_dim(ctx: &Context, body: &Body, op: Dim) -> Result<()> {
    let (rank, dim) = (ViewType::of(body, op.view(body)).rank(ctx), op.index(ctx, body));
    ensure!(dim < rank, body, op, "asks for dimension {dim} of a view of rank {rank}");
    Ok(())
}

pub(super) fn verify_permutation(ctx: &Context, body: &Body, op: Op, view: Value, map: &AffineMap) -> Result<()> {
    let rank = ViewType::of(body, view).rank(ctx);
    let fits = map.symbols == 0 && map.permutation().is_some_and(|order| order.len() == rank);
    ensure!(fits, body, op, "needs a map that permutes {}", plural(rank, "dimension"));
    Ok(())
}

fn verify_transpose(ctx: &Context, body: &Body, op: Transpose) -> Result<()> {
    verify_permutation(ctx, body, op.0, op.view(body), op.permutation(ctx, body))
}

fn fold_transpose(ctx: &Context, body: &Body, op: Transpose, _: &[Option<Attr>]) -> Option<Folded> {
    op.permutation(ctx, body).is_identity().then(|| op.view(body).into())
}

impl Transpose {
    /// For each dimension of the result, the operand's dimension that it is.
    pub fn sources(self, ctx: &Context, body: &Body) -> Vec<usize> {
        let targets = self.permutation(ctx, body).permutation().unwrap_or_default();
        let mut sources = vec![0; targets.len()];
        targets.iter().enumerate().for_each(|(source, &target)| sources[target] = source);
        sources
    }
}

//! Ops that work on whole views.

use terrace_ir::decl::prelude::*;

use super::structure::verify_permutation;
use super::types::{VIEW, viewed};
use super::{DIALECT, Transpose, ViewType};

ops! {
    /// Sets every element.
    Fill = "linalg.view_fill" {
        custom_name: "linalg.fill",
        operands: { view: VIEW, value = viewed(view) },
        effects: [Write(view)],
        format: "($view, $value)%attrs : %type(view), %type(value)",
    }

    /// Copies the elements, after transposing each side that has a permutation.
    Copy = "linalg.view_copy" {
        custom_name: "linalg.copy",
        operands: { input: VIEW, output = same(input) },
        attrs: { inputPermutation?: AffineMapAttr, outputPermutation?: AffineMapAttr },
        effects: [Read(input), Write(output)],
        format: "($input, $output)%attrs : %type(input), %type(output)",
        verify: verify_copy,
    }

    template Product {
        operands: { lhs: VIEW, rhs: VIEW, sum: VIEW },
        effects: [Read(lhs), Read(rhs), Read(sum), Write(sum)],
        format: "($lhs, $rhs, $sum)%attrs : %type(lhs), %type(rhs), %type(sum)",
    }

    /// Adds the product of two vectors to a view of rank 0.
    Dot = "linalg.view_dot": Product { custom_name: "linalg.dot", verify: verify_product::<1, 1, 0> }

    /// Adds the product of a matrix and a vector to a vector.
    Matvec = "linalg.view_matvec": Product { custom_name: "linalg.matvec", verify: verify_product::<2, 1, 1> }

    /// Adds the product of two matrices to a third.
    Matmul = "linalg.view_matmul": Product { custom_name: "linalg.matmul", verify: verify_product::<2, 2, 2> }
}

/// The op on views that is meant, if the name of today's `op` is followed by operands instead of `ins(...)`.
pub(crate) fn namesake(p: &Parser<'_>, op: &OpDef) -> Option<&'static OpDef> {
    let candidates = match p.peek() {
        b'(' => OPS,
        b'%' => &[Transpose::def()],
        _ => return None,
    };
    candidates.iter().copied().find(|def| def.custom_name == op.name)
}

fn verify_copy(ctx: &Context, body: &Body, op: Copy) -> Result<()> {
    let maps = [op.input_permutation(ctx, body), op.output_permutation(ctx, body)];
    maps.into_iter().flatten().try_for_each(|map| verify_permutation(ctx, body, op.0, op.input(body), map))
}

fn verify_product<const A: usize, const B: usize, const C: usize>(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (found, element) = (body.types_of(body.operands(op)), ViewType::of(body, body.operand(op, 0)).element(ctx));
    let (wanted, list) = ([A, B, C].map(|rank| ViewType::get(ctx, rank, element)), Type::display_list);
    ensure!(found[..] == wanted, body, op, "needs the types {}, not {}", list(ctx, &wanted), list(ctx, &found));
    let is_number = (INT_LIKE.accepts)(ctx, element) || (FLOAT_LIKE.accepts)(ctx, element);
    ensure!(is_number, body, op, "multiplies signless integers or floats, not '{}'", element.display(ctx));
    Ok(())
}

impl Copy {
    /// Builds the transposed input and output, between which this op is a plain copy.
    pub fn transposed_operands(self, b: &mut Builder<'_>) -> [Value; 2] {
        let sides =
            [(self.input(b), self.input_permutation(b.ctx, b)), (self.output(b), self.output_permutation(b.ctx, b))];
        sides.map(|(view, map)| map.map_or(view, |map| Transpose::emit(b, view, map)))
    }
}

//! `ldmatrix`, and the `wmma` ops, whose fragments have a layout that only the GPU knows.

use terrace_ir::decl::prelude::*;

use super::Element::{Bf16, F16, F32, F64, S8, S32, Tf32, U8};
use super::*;
use crate::types::constraints::LLVM;

ops! {
    /// The warp reads small matrices from shared memory, each lane giving the address of a row. `col` transposes them.
    LoadMatrix = "nvvm.ldmatrix" {
        operands: { ptr: SHARED_POINTER },
        results: { res: LLVM },
        attrs: { num: I32Attr, layout: LayoutAttr, shape: TileShape, eltType: TileElementAttr },
        interfaces: [Capability {
            oldest: |ctx, body, op| if LoadMatrix(op).elt_type(ctx, body) == TileElement::B16 { 75 } else { 100 },
        }],
        format: " $ptr%attrs : %fn_type(ptr -> res)",
        verify: verify_load_matrix,
    }

    template Wmma {
        attrs: { m: I32Attr, n: I32Attr, k: I32Attr },
        interfaces: [Capability { oldest: oldest_for_wmma }],
    }

    /// The warp reads a matrix, whose rows or columns are `stride` elements apart, into a fragment.
    WmmaLoad = "nvvm.wmma.load": Wmma {
        operands: { ptr: MATRIX_POINTER, stride = Type::I32 },
        results: { res: LLVM },
        attrs: { eltype: ElementAttr, layout: LayoutAttr, frag: FragmentAttr },
        effects: [Read(ptr)],
        format: " $ptr, $stride%attrs : %fn_type(ptr -> res)",
        verify: verify_load,
    }

    /// The warp writes a fragment of sums to memory.
    WmmaStore = "nvvm.wmma.store": Wmma {
        operands: { ptr: MATRIX_POINTER, args*: LLVM, stride = Type::I32 },
        attrs: { eltype: ElementAttr, layout: LayoutAttr },
        format: " $ptr, $stride, $args%attrs : %type(ptr), %type(args)",
        verify: verify_store,
    }

    /// The warp works out `A * B + C` on fragments. `eltypeA` is the type of A and B, and `eltypeB` that of the sums.
    WmmaMma = "nvvm.wmma.mma": Wmma {
        operands: { args*: LLVM },
        results: { res: LLVM },
        attrs: { eltypeA: ElementAttr, eltypeB: ElementAttr, layoutA: LayoutAttr, layoutB: LayoutAttr },
        format: " $args%attrs : %fn_type(args -> res)",
        verify: verify_mma,
    }
}

const MATRIX_POINTER: TypeConstraint =
    TypeConstraint::new("a pointer to generic, global or shared memory (address space 0, 1 or 3)", |ctx, ty| {
        matches!(space_of(ctx, ty), Some(MemorySpace::Generic | MemorySpace::Global | MemorySpace::Shared))
    });

fn verify_load_matrix(ctx: &Context, body: &Body, op: LoadMatrix) -> Result<()> {
    use TileElement::{B8, B16, PaddedB4, PaddedB6};
    let (shape, count) = (op.shape(ctx, body), op.num(ctx, body));
    let registers = match ([shape.m(ctx), shape.n(ctx)], op.elt_type(ctx, body), op.layout(ctx, body), count) {
        ([8, 8], B16, _, 1 | 2 | 4) | ([8, 16], PaddedB4 | PaddedB6, Layout::Row, 1 | 2 | 4) => count,
        ([16, 16], B8 | PaddedB4 | PaddedB6, Layout::Column, 1 | 2) => 2 * count,
        _ => {
            return Err(body.error(op, "has no instruction for this number, shape, type and layout").with_help(
                "it reads 1, 2 or 4 matrices of 8x8 'b16'; 1, 2 or 4 of 8x16 padded elements, by 'row'; \
                 or 1 or 2 of 16x16 'b8' or padded elements, by 'col'",
            ));
        }
    };
    verify_result(ctx, body, op.0, returned(ctx, &vec![Type::I32; registers as usize]))
}

const WIDE_SHAPES: &[[i64; 3]] = &[[16, 16, 16], [32, 8, 16], [8, 32, 16]];

/// For each type of multiplicand: its shapes, the types of its sums, and the oldest compute capability that has it.
#[allow(clippy::type_complexity, reason = "it is a table")]
const WMMA: &[(Element, &[[i64; 3]], &[Element], u32)] = &[
    (F16, WIDE_SHAPES, &[F16, F32], 70),
    (S8, WIDE_SHAPES, &[S32], 72),
    (U8, WIDE_SHAPES, &[S32], 72),
    (Bf16, WIDE_SHAPES, &[F32], 80),
    (Tf32, &[[16, 16, 8]], &[F32], 80),
    (F64, &[[8, 8, 4]], &[F64], 80),
];

/// The `m`, `n` and `k` of a `wmma` op.
pub fn wmma_shape(ctx: &Context, body: &Body, op: Op) -> [i64; 3] {
    [0, 1, 2].map(|index| decode_verified::<I32Attr>(ctx, body.property(op, index)))
}

fn oldest_for_wmma(ctx: &Context, body: &Body, op: Op) -> u32 {
    let (shape, element) = (wmma_shape(ctx, body, op), decode_verified::<ElementAttr>(ctx, body.property(op, 3)));
    let mut rows = WMMA.iter().filter(|(_, shapes, ..)| shapes.contains(&shape));
    rows.find(|&&(multiplicand, _, sums, _)| multiplicand == element || sums.contains(&element)).map_or(0, |row| row.3)
}

fn illegal(ctx: &Context, body: &Body, op: Op, what: &str) -> Diagnostic {
    let lines = WMMA.iter().map(|(multiplicand, shapes, sums, _)| {
        let shapes: Vec<_> = shapes.iter().map(|[m, n, k]| format!("m{m}n{n}k{k}")).collect();
        let sums: Vec<_> = sums.iter().map(|sum| sum.keyword()).collect();
        format!("\n{} with sums of {}: {}", multiplicand.keyword(), sums.join(" or "), shapes.join(", "))
    });
    let [m, n, k] = wmma_shape(ctx, body, op);
    body.error(op, format!("has no instruction for {what} in m{m}n{n}k{k}"))
        .with_help(format!("these are legal:{}", lines.collect::<String>()))
}

/// What each lane holds of one of the op's matrices.
fn fragment(ctx: &Context, body: &Body, op: Op, fragment: Fragment, element: Element) -> Result<Registers> {
    let shape @ [m, n, k] = wmma_shape(ctx, body, op);
    let is_legal = WMMA.iter().any(|&(multiplicand, shapes, sums, _)| {
        shapes.contains(&shape)
            && if fragment == Fragment::C { sums.contains(&element) } else { multiplicand == element }
    });
    if !is_legal {
        return Err(illegal(ctx, body, op, &format!("a fragment '{}' of {}", fragment.keyword(), element.keyword())));
    }
    let elements = match fragment {
        Fragment::C => m * n / 32,
        // Lanes hold copies of each other's halves.
        _ if element == F16 => 16,
        Fragment::A => m * k / 32,
        Fragment::B => k * n / 32,
    };
    Ok(Registers::holding(elements, element))
}

fn verify_registers(ctx: &Context, body: &Body, op: Op, values: &[Value], fragments: &[Registers]) -> Result<()> {
    let (found, wanted) = (body.types_of(values), fragments.iter().flat_map(|fragment| fragment.types(ctx)));
    let text = || fragments.iter().map(Registers::to_string).collect::<Vec<_>>().join(", then ");
    ensure!(wanted.eq(found.iter().copied()), body, op, "takes {}, not {}", text(), Type::display_list(ctx, &found));
    Ok(())
}

fn verify_load(ctx: &Context, body: &Body, op: WmmaLoad) -> Result<()> {
    let registers = fragment(ctx, body, op.0, op.frag(ctx, body), op.eltype(ctx, body))?;
    verify_result(ctx, body, op.0, returned(ctx, &registers.types(ctx)))
}

fn verify_store(ctx: &Context, body: &Body, op: WmmaStore) -> Result<()> {
    verify_registers(ctx, body, op.0, op.args(body), &[fragment(ctx, body, op.0, Fragment::C, op.eltype(ctx, body))?])
}

fn verify_mma(ctx: &Context, body: &Body, op: WmmaMma) -> Result<()> {
    let (multiplicand, sum) = (op.eltype_a(ctx, body), op.eltype_b(ctx, body));
    if !WMMA.iter().any(|&(element, _, sums, _)| element == multiplicand && sums.contains(&sum)) {
        return Err(illegal(ctx, body, op.0, &format!("{} with sums of {}", multiplicand.keyword(), sum.keyword())));
    }
    let of = |which, element| fragment(ctx, body, op.0, which, element);
    let fragments = [of(Fragment::A, multiplicand)?, of(Fragment::B, multiplicand)?, of(Fragment::C, sum)?];
    verify_registers(ctx, body, op.0, op.args(body), &fragments)?;
    verify_result(ctx, body, op.0, returned(ctx, &fragments[2].types(ctx)))
}

//! `nvvm.mma.sync`: its syntax, and finding its row of the table.

use terrace_ir::decl::prelude::*;

use super::table::{FAMILIES, Family};
use super::*;
use crate::types::constraints::{LLVM, STRUCT};

ops! {
    /// The warp works out `A * B + C` on tensor cores, each lane with its share of the matrices.
    MmaSync = "nvvm.mma.sync" {
        operands: { a*: LLVM, b*: LLVM, c*: LLVM },
        results: { res: STRUCT },
        attrs: {
            shape: Shape, layoutA: LayoutAttr, layoutB: LayoutAttr,
            type_a as "multiplicandAPtxType"?: ElementAttr, type_b as "multiplicandBPtxType"?: ElementAttr,
            bit_op as "b1Op"?: BitOpAttr, overflow as "intOverflowBehavior"?: IntOverflowAttr,
        },
        interfaces: [Capability { oldest: |ctx, body, op| MmaSync(op).row(ctx, body).map_or(0, |row| row.oldest) }],
        parse: parse,
        print: print,
        verify: verify,
    }
}

const TYPE_ATTRS: [&str; 2] = ["multiplicandAPtxType", "multiplicandBPtxType"];

/// The type of multiplicand that registers of this type can only hold.
fn implied(ctx: &Context, register: Type) -> Option<Element> {
    [Element::F16, Element::F64].into_iter().find(|&element| Registers { count: 1, element }.ty(ctx) == register)
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (ctx, mut groups) = (p.ctx, Vec::new());
    for name in ["A", "B", "C"] {
        p.expect(name)?;
        groups.push(p.operand_list("[", "]")?);
    }
    p.attr_dict(state)?;
    p.expect(":")?;
    let (start, (inputs, results)) = (p.position(), p.signature()?);
    if inputs.len() != 3 {
        return Err(p.error_at(start, format!("expected one type each for A, B and C, not {}", inputs.len())));
    }
    for (group, &ty) in groups.iter().zip(&inputs) {
        state.add_operands(&p.resolve_each(group, ty)?);
    }
    for (name, &ty) in TYPE_ATTRS.iter().zip(&inputs) {
        if let Some(element) = implied(ctx, ty).filter(|_| state.attr(ctx, name).is_none()) {
            state.set_attr(ctx, name, ElementAttr::encode(ctx, element));
        }
    }
    state.result_types.extend(results);
    Ok(())
}

fn print(p: &mut Printer<'_>, body: &Body, op: MmaSync) {
    let ctx = p.ctx;
    for (group, open) in [" A[", " B[", " C["].into_iter().enumerate() {
        p.list(open, body.operand_group(op.0, group).iter().copied(), "] ", Printer::value);
    }
    let types = [0, 1, 2].map(|group| body.type_of(body.operand_group(op.0, group)[0]));
    let elided = TYPE_ATTRS.into_iter().zip(types).filter(|&(_, ty)| implied(ctx, ty).is_some());
    p.attr_dict(body, op, &elided.map(|(name, _)| name).collect::<Vec<_>>());
    p.write(" : ");
    p.signature(&types, &body.result_types(op.0));
}

fn verify(ctx: &Context, body: &Body, op: MmaSync) -> Result<()> {
    op.row(ctx, body).map(drop)
}

fn shape_name([m, n, k]: [i64; 3]) -> String {
    format!("m{m}n{n}k{k}")
}

/// One line for each choice of accumulators in each family.
fn describe<'f>(families: impl Iterator<Item = &'f Family>) -> String {
    let mut lines = Vec::new();
    for family in families {
        let types: Vec<_> = family.multiplicands.iter().map(|element| element.keyword()).collect();
        let (shape, types) = (shape_name(family.shape), types.join(" or "));
        let layouts = if family.layouts().len() > 1 { "any layouts" } else { "A row, B col" };
        for [a, b, c, d] in family.members().map(|row| row.registers()) {
            let line = format!("{shape} on {types}, {layouts}: A[{a}] B[{b}] C[{c}] -> {d}");
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
    }
    format!("these are legal:\n{}", lines.join("\n"))
}

impl MmaSync {
    /// The instruction that the op stands for. If there is none, the error lists those that come close.
    pub fn row(self, ctx: &Context, body: &Body) -> Result<Mma> {
        let shape = self.shape(ctx, body);
        let shape = [shape.m(ctx), shape.n(ctx), shape.k(ctx)];
        let [a, b, c] = [0, 1, 2].map(|group| body.types_of(body.operand_group(self.0, group)));
        let types = [(self.type_a(ctx, body), &a), (self.type_b(ctx, body), &b)]
            .map(|(stated, registers)| stated.or_else(|| implied(ctx, *registers.first()?)));
        let has_shape = |family: &&Family| family.shape == shape;
        let has_type = |family: &&Family| types[0].is_some_and(|a| family.multiplicands.contains(&a));
        let refuse = |problem: String| {
            let shape_is_known = FAMILIES.iter().any(|family| has_shape(&family));
            let type_is_known = FAMILIES.iter().any(|family| has_type(&family));
            let is_exact = FAMILIES.iter().any(|family| has_shape(&family) && has_type(&family));
            let close = FAMILIES.iter().filter(|family| match () {
                () if is_exact => has_shape(family) && has_type(family),
                () if shape_is_known || type_is_known => has_shape(family) || has_type(family),
                () => true,
            });
            body.error(self, problem).with_help(describe(close))
        };
        let [Some(type_a), Some(type_b)] = types else {
            let name = TYPE_ATTRS[usize::from(types[0].is_some())];
            return Err(refuse(format!("needs '{name}', since its operands do not tell what they hold")));
        };
        let what = || format!("{} on {} and {}", shape_name(shape), type_a.keyword(), type_b.keyword());
        let family =
            FAMILIES.iter().filter(has_shape).find(|family| has_type(family) && family.multiplicands.contains(&type_b));
        let family = family.ok_or_else(|| refuse(format!("has no instruction for {}", what())))?;
        let layouts = [self.layout_a(ctx, body), self.layout_b(ctx, body)];
        if !family.layouts().contains(&layouts) {
            return Err(refuse(format!("needs the layout 'row' for A and 'col' for B in {}", what())));
        }
        let bit_op = self.bit_op(ctx, body).unwrap_or(BitOp::Xor);
        if type_a == Element::B1 && bit_op == BitOp::None {
            return Err(refuse("needs 'b1Op' to be 'xor_popc' or 'and_popc'".into()));
        }
        let overflow = self.overflow(ctx, body).unwrap_or(IntOverflow::Saturated);
        let result = StructType::cast(ctx, body.type_of(self.res(body)))
            .filter(|result| result.name(ctx).is_none() && !result.is_packed(ctx));
        let found = [&a[..], &b, &c, result.map_or(&[], |result| result.fields(ctx))];
        let fits = |row: &Mma| {
            row.types[..2] == [type_a, type_b]
                && row.layouts == layouts
                && row.bit_op.is_none_or(|op| op == bit_op)
                && row.overflow.is_none_or(|mode| mode == overflow)
                && row.registers().iter().zip(found).all(|(wanted, found)| wanted.types(ctx) == found)
        };
        family.members().find(fits).ok_or_else(|| {
            let [a, b, c, d] = found.map(|types| Type::display_list(ctx, types));
            refuse(format!("cannot take A {a}, B {b} and C {c} and give {d} in {}", what()))
        })
    }
}

//! Ops that LLVM 22 compiles wrongly for a GPU, in terms of others.

use terrace_dialect_llvm::{self as llvm, DataLayout, GepFlags, GepIndex, build, intr};
use terrace_ir::{Builder, Op, Type, Value};

/// Rewrites such ops in the function that the builder is in.
pub(super) fn take(b: &mut Builder<'_>, layout: &DataLayout) {
    let mut ops = Vec::new();
    b.walk_region(b.regions(b.root())[0], &mut |op| ops.push(op));
    for op in ops {
        b.move_before(op);
        b.loc = b.loc(op);
        if let Some(value) = conversion_to_bit(b, op).or_else(|| masked_load(b, op, layout)) {
            b.replace(op, &[value]);
        }
    }
}

/// LLVM converts a float to `i1` by asking whether it is zero, which is the opposite.
fn conversion_to_bit(b: &mut Builder<'_>, op: Op) -> Option<Value> {
    let ty = (b.is::<llvm::FPToSI>(op) || b.is::<llvm::FPToUI>(op)).then(|| b.type_of(b.result(op, 0)))?;
    let words = (ty.element_or_self(b.ctx) == Type::I1).then(|| ty.with_element(b.ctx, Type::I32))?;
    let word = llvm::FPToSI::emit(b, words, b.operand(op, 0));
    Some(llvm::Trunc::emit(b, ty, word))
}

/// With a constant mask, LLVM loads every lane and drops the values for those that are masked off.
fn masked_load(b: &mut Builder<'_>, op: Op, layout: &DataLayout) -> Option<Value> {
    let (ctx, load) = (b.ctx, b.cast::<intr::MaskedLoad>(op)?);
    let (ty, start, mask, others) = (b.type_of(load.res(b)), load.data(b), load.mask(b), load.pass_thru(b));
    let (element, pointers) = (ty.element(ctx)?, ty.with_element(ctx, b.type_of(start)));
    let alignment = load.alignment(ctx, b).min(1 << layout.size(ctx, element).trailing_zeros());
    let lanes = intr::StepVector::emit(b, ty.with_element(ctx, Type::I32));
    let addresses = build::gep_of_type(b, pointers, element, start, &[GepIndex::Value(lanes)], GepFlags::default());
    Some(intr::MaskedGather::emit(b, ty, addresses, mask, others, alignment))
}

/// LLVM may move a load of an `i1` past a later store or call. Its optimiser makes such loads too, so this rewrites the
/// text that it has printed.
pub(super) fn load_bits_as_bytes(text: &str) -> String {
    let rewrite = |(number, line): (usize, &str)| {
        let (name, rest) = line.split_once(" = load ").filter(|(name, _)| name.starts_with("  %"))?;
        let (volatile, rest) = rest.strip_prefix("volatile ").map_or(("", rest), |rest| ("volatile ", rest));
        // Its metadata may give a range for the old type.
        let (ty, address) = rest.split(", !").next()?.split_once(", ")?;
        let byte = [("i1", "i8"), ("<1 x i1>", "<1 x i8>")].into_iter().find(|types| types.0 == ty)?.1;
        let loaded = format!("%terrace.byte{number}");
        Some(format!("  {loaded} = load {volatile}{byte}, {address}\n{name} = trunc {byte} {loaded} to {ty}"))
    };
    text.lines().enumerate().map(|line| rewrite(line).unwrap_or_else(|| line.1.into()) + "\n").collect()
}

//! Ops that LLVM 22 compiles wrongly for a GPU, in terms of others.

use terrace_dialect_llvm::{self as llvm, DataLayout, GepFlags, GepIndex, build, intr};
use terrace_ir::{Builder, Op, Type, Value};

/// Rewrites such ops in the function that the builder is in.
pub(super) fn take(b: &mut Builder<'_>, layout: &DataLayout) {
    for op in b.nested_ops(b.root()) {
        b.move_before(op);
        b.loc = b.loc(op);
        if let Some(value) =
            conversion_to_bit(b, op).or_else(|| masked_load(b, op, layout)).or_else(|| local_alloca(b, op))
        {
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

/// LLVM gives an `alloca` in local memory a generic address all the same.
fn local_alloca(b: &mut Builder<'_>, op: Op) -> Option<Value> {
    let generic = llvm::PointerType::in_space(b.ctx, 0);
    let local = b.cast::<llvm::Alloca>(op).map(|it| b.type_of(it.res(b))).filter(|&ty| ty != generic)?;
    let mut state = b.state_of(op);
    state.result_types[0] = generic;
    let cell = b.create(state);
    Some(llvm::AddrSpaceCast::emit(b, local, b.result(cell, 0)))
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

/// Rewrites the instructions that LLVM's optimiser may make itself, in the text that it has printed.
pub(super) fn take_in_text(text: &str) -> String {
    let rewrite = |number: usize, line: &str| {
        let (name, instruction) = line.split_once(" = ").filter(|(name, _)| name.starts_with("  %"))?;
        // Its metadata may give a range for the old type.
        let instruction = &instruction[..separator(instruction, " !").unwrap_or(instruction.len())];
        let between = format!("%terrace.detour{number}");
        let [first, second] = load(instruction, &between).or_else(|| conversion_of_bit(instruction, &between))?;
        Some(format!("  {between} = {first}\n{name} = {second}"))
    };
    text.lines().enumerate().map(|(number, line)| rewrite(number, line).unwrap_or_else(|| line.into()) + "\n").collect()
}

/// LLVM may move a load of an `i1` past a later store or call. And if a large value is only stored again, it makes a copy
/// at the store, whatever was written in between.
fn load(instruction: &str, between: &str) -> Option<[String; 2]> {
    let rest = instruction.strip_prefix("load ").filter(|rest| !rest.starts_with("atomic "))?;
    let (volatile, rest) = rest.strip_prefix("volatile ").map_or(("", rest), |rest| ("volatile ", rest));
    let (ty, address) = rest.split_at(separator(rest, " ")?);
    match [("i1", "i8"), ("<1 x i1>", "<1 x i8>")].into_iter().find(|types| types.0 == ty) {
        Some((_, byte)) => Some([format!("load {volatile}{byte}{address}"), format!("trunc {byte} {between} to {ty}")]),
        None => may_be_large(ty).then(|| [instruction.into(), format!("freeze {ty} {between}")]),
    }
}

/// The position of the first comma outside brackets and quoted names that is followed by `next`.
fn separator(text: &str, next: &str) -> Option<usize> {
    let (mut depth, mut is_quoted) = (0, false);
    let found = text.char_indices().find(|&(at, letter)| {
        is_quoted ^= letter == '"';
        depth += if is_quoted { 0 } else { i32::from("(<[{".contains(letter)) - i32::from(")>]}".contains(letter)) };
        letter == ',' && depth == 0 && !is_quoted && text[at + 1..].starts_with(next)
    });
    found.map(|(at, _)| at)
}

/// Whether the type may take 128 bytes.
fn may_be_large(ty: &str) -> bool {
    let (lanes, element) = ty.trim_matches(['<', '>']).split_once(" x ").unwrap_or(("1", ty));
    let bits = match element {
        "half" | "bfloat" => Some(16),
        "float" => Some(32),
        _ if element == "double" || element.starts_with("ptr") => Some(64),
        _ => element.strip_prefix('i').and_then(|bits| bits.parse::<u64>().ok()),
    };
    lanes.parse::<u64>().ok().zip(bits).is_none_or(|(lanes, bits)| lanes * bits > 127 * 8)
}

/// From `sm_90` on, LLVM converts a signed `i1` to a `bf16` of 1, not -1.
fn conversion_of_bit(instruction: &str, between: &str) -> Option<[String; 2]> {
    let (operand, ty) = instruction.strip_prefix("sitofp ")?.rsplit_once(" to ")?;
    let is_bit = operand.starts_with("i1 ") || operand.split_once("> ").is_some_and(|(ty, _)| ty.ends_with(" x i1"));
    (is_bit && ty.contains("bfloat"))
        .then(|| [format!("uitofp {operand} to {ty}"), format!("fsub {ty} zeroinitializer, {between}")])
}

#[cfg(test)]
mod tests {
    use super::take_in_text;

    #[test]
    fn a_quoted_name_stays_whole() {
        let line = r#"  %0 = load i1, ptr @"a, !b = <c", align 1, !range !3"#;
        let expected = r#"  %terrace.detour0 = load i8, ptr @"a, !b = <c", align 1
  %0 = trunc i8 %terrace.detour0 to i1
"#;
        assert_eq!(take_in_text(line), expected);
    }
}

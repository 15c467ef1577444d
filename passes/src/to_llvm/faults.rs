//! Reporting failed assertions and bad divisions to the runtime, with their place in the source.

use terrace_dialect_llvm::{self as llvm, ICmp, IntPredicate, PointerType, Select, build, intr};
use terrace_dialects::cf::Assert;
use terrace_dialects::checked::{MAX_VALUES, Require};
use terrace_dialects::{arith, gpu};
use terrace_ir::{ApInt, Attr, Body, Builder, InsertPoint, Op, Result, Type, Value};

use super::cf::{Failed, branch_on_assertions};
use super::strings::shared_text;
use crate::lower::scf_to_cf::allow_branches;
use crate::{PassContext, PassDef, pass};

pub(crate) const ASSERT_PASS: PassDef = PassDef {
    name: "convert-assert-to-fault",
    doc: "Makes a failed cf.assert or checked.require a fault of Terrace's runtime",
    options: &[],
    create: |_, _| pass(convert_assertions),
};

pub(crate) const DIVISION_PASS: PassDef = PassDef {
    name: "guard-integer-division",
    doc: "Makes an integer division by zero, or one that overflows, a fault of Terrace's runtime",
    options: &[],
    create: |_, _| pass(guard_divisions),
};

const FAULT: &str = "terrace_fault";
const FAILED_CHECK: &str = "terrace_check_failed";

/// What the driver gives kernels for failed assertions.
const DEVICE_FAULT: &str = "__assertfail";

fn text_address(cx: &mut PassContext<'_>, b: &mut Builder<'_>, text: &[u8]) -> Value {
    llvm::AddressOf::emit(b, PointerType::opaque(b.ctx), shared_text(cx, text))
}

/// The builder's location as the runtime takes it: a file's name, a line and a column.
pub(super) fn source_place(cx: &mut PassContext<'_>, b: &mut Builder<'_>) -> [Value; 3] {
    let (file, line, column) = b.loc.position(b.ctx).map_or(("", 0, 0), |at| (at.file, at.line, at.column));
    let file = text_address(cx, b, file.as_bytes());
    let [line, column] = [line, column].map(|number| build::int(b, Type::I64, number.into()));
    [file, line, column]
}

/// Ends the builder's block with a fault at the builder's location.
fn raise(cx: &mut PassContext<'_>, b: &mut Builder<'_>, message: Value) {
    let pointer = b.type_of(message);
    let (name, params): (_, &[_]) = match cx.symbols() {
        Some(module) if module.body().is::<gpu::Module>(module.table_op()) => {
            (DEVICE_FAULT, &[pointer, pointer, Type::I32, pointer, Type::I64])
        }
        _ => (FAULT, &[pointer, pointer, Type::I64, Type::I64]),
    };
    cx.declare(b.ctx.name(name), |b| {
        build::declare(b, name, None, params);
    });
    let [file, line, column] = source_place(cx, b);
    let arguments: &[_] = if name == FAULT {
        &[message, file, line, column]
    } else {
        // The last two are the function's name and the size of a character.
        &[
            message,
            file,
            llvm::Trunc::emit(b, Type::I32, line),
            text_address(cx, b, b"kernel"),
            build::int(b, Type::I64, 1),
        ]
    };
    build::call(b, b.ctx.name(name), None, arguments);
    llvm::Unreachable::build(b);
}

/// As [`raise`], for a message with places for these indices.
fn raise_with_values(cx: &mut PassContext<'_>, b: &mut Builder<'_>, message: Value, values: &[Value]) {
    let mut arguments = vec![message];
    arguments.extend(source_place(cx, b));
    arguments.extend((0..MAX_VALUES).map(|position| match values.get(position) {
        Some(&value) => arith::IndexCast::emit(b, Type::I64, value),
        None => build::int(b, Type::I64, 0),
    }));
    let (name, params) = (b.ctx.name(FAILED_CHECK), b.types_of(&arguments));
    cx.declare(name, |b| {
        build::declare(b, FAILED_CHECK, None, &params);
    });
    build::call(b, name, None, &arguments);
    llvm::Unreachable::build(b);
}

/// The ops that are `wanted`, in the order of the text.
fn find(body: &Body, wanted: impl Fn(Op) -> bool) -> Vec<Op> {
    let mut found = Vec::new();
    body.walk(body.root(), &mut |op| found.extend(wanted(op).then_some(op)));
    found
}

fn convert_assertions(cx: &mut PassContext<'_>, body: &mut Body) -> Result<()> {
    let is_check = |body: &Body, op| body.is::<Assert>(op) || body.is::<Require>(op);
    let (asserts, b) = (find(body, |op| is_check(body, op)), &mut Builder::new(cx.ctx, body));
    for op in asserts {
        let failures = if b.is_live(op) { branch_on_assertions(b, op, is_check)? } else { Vec::new() };
        for Failed { block, message, values, loc } in failures {
            (b.point, b.loc) = (InsertPoint::End(block), loc);
            let message = text_address(cx, b, message.as_bytes(b.ctx));
            match values.filter(|values| !values.is_empty()) {
                Some(values) => raise_with_values(cx, b, message, &values),
                None => raise(cx, b, message),
            }
        }
    }
    Ok(())
}

/// Whether the value could be, or hold in some lane, an integer for which `is_it` holds.
fn may_hold(b: &Builder<'_>, value: Value, is_it: fn(&ApInt) -> bool) -> bool {
    let (ctx, ty) = (b.ctx, b.type_of(value));
    // A constant's attribute may be wider than its result.
    let width = ty.element_or_self(ctx).int_width(ctx);
    let may_be =
        |scalar: Attr| scalar.as_int(ctx).zip(width).is_none_or(|(bits, width)| is_it(&bits.resize(width, true)));
    b.constant(ctx, value).is_none_or(|constant| match constant.as_dense(ctx) {
        Some(lanes) => (0..lanes.stored_len()).any(|lane| may_be(lanes.get(ctx, lane))),
        None => may_be(constant),
    })
}

/// The integer that `make` gives for the width of the value's type, in that type.
fn constant_like(b: &mut Builder<'_>, value: Value, make: fn(u32) -> ApInt) -> Value {
    let (ctx, ty) = (b.ctx, b.type_of(value));
    let element = ty.element_or_self(ctx);
    let bits = make(element.int_width(ctx).expect("integers are what is divided"));
    llvm::Constant::emit(b, ty, ctx.splat(ty, ctx.ap_int(element, bits)))
}

fn equals(b: &mut Builder<'_>, value: Value, make: fn(u32) -> ApInt) -> Value {
    let constant = constant_like(b, value, make);
    ICmp::emit(b, value, constant, IntPredicate::Eq)
}

fn in_any_lane(b: &mut Builder<'_>, condition: Value) -> Value {
    if b.type_of(condition) == Type::I1 { condition } else { intr::ReduceOr::emit(b, condition) }
}

fn guard_divisions(cx: &mut PassContext<'_>, body: &mut Body) -> Result<()> {
    // A global's initial value is worked out when the program is compiled.
    if body.is::<llvm::Global>(body.root()) || body.is::<llvm::Alias>(body.root()) {
        return Ok(());
    }
    let divides = |op| {
        body.is::<llvm::SDiv>(op) || body.is::<llvm::UDiv>(op) || body.is::<llvm::SRem>(op) || body.is::<llvm::URem>(op)
    };
    let (divisions, b) = (find(body, divides), &mut Builder::new(cx.ctx, body));
    divisions.into_iter().rev().try_for_each(|op| guard(cx, b, op))
}

fn guard(cx: &mut PassContext<'_>, b: &mut Builder<'_>, op: Op) -> Result<()> {
    let (dividend, divisor) = (b.operand(op, 0), b.operand(op, 1));
    let may_overflow = (b.is::<llvm::SDiv>(op) || b.is::<llvm::SRem>(op))
        && may_hold(b, divisor, ApInt::is_all_ones)
        && may_hold(b, dividend, ApInt::is_signed_min);
    b.move_before(op);
    let by_zero = may_hold(b, divisor, ApInt::is_zero).then(|| {
        let lanes = equals(b, divisor, ApInt::zero);
        in_any_lane(b, lanes)
    });
    let mut overflows = None;
    if may_overflow {
        let by_minus_one = equals(b, divisor, ApInt::all_ones);
        if b.is::<llvm::SRem>(op) {
            // The remainder of anything by -1 is 0, and so is that of 0, which cannot overflow.
            let zero = constant_like(b, dividend, ApInt::zero);
            let safe = Select::emit(b, by_minus_one, zero, dividend);
            b.set_operand(op, 0, safe);
        } else {
            // Unlike `and`, a select does not make a poison dividend the condition of a branch.
            let is_smallest = equals(b, dividend, ApInt::signed_min);
            let lanes = Select::emit(b, by_minus_one, is_smallest, by_minus_one);
            overflows = Some(in_any_lane(b, lanes));
        }
    }
    let Some(fails) = by_zero.into_iter().chain(overflows).reduce(|x, y| llvm::Or::emit(b, x, y)) else {
        return Ok(());
    };

    allow_branches(b, op)?;
    let (head, region) = b.parent_block(op).zip(b.parent_region(op)).expect("the op was found in a region");
    let (rest, loc) = (b.split_block(InsertPoint::Before(op)), b.loc);
    let failed = b.append_block(region, &[], loc);
    b.move_to_end(head);
    llvm::CondBr::build(b, fails, &[], &[], failed, rest);
    b.move_to_end(failed);
    let reasons = [(by_zero, "division by zero"), (overflows, "signed division overflows")];
    let mut reasons = reasons.into_iter().filter_map(|(condition, text)| Some((condition?, text.as_bytes())));
    let (is_first, first) = reasons.next().expect("it fails for some reason");
    let mut message = text_address(cx, b, first);
    if let Some((_, second)) = reasons.next() {
        let second = text_address(cx, b, second);
        message = Select::emit(b, is_first, message, second);
    }
    raise(cx, b, message);
    Ok(())
}

//! `--lower-affine`: affine ops become those of `arith`, `scf`, `memref` and `vector`.

mod access;
mod basis;
mod control;
pub(crate) mod expression;

use expression::{Combine, extremum};
use terrace_dialects::affine::{Application, Apply, Max, Min};
use terrace_dialects::arith;
use terrace_ir::Op;

use crate::{Conversion, Conversions, Converted, KeepTypes, PassDef, pass};

type Lower<'a, 'b> = Conversion<'a, 'b, KeepTypes>;
type Lowerings = Conversions<KeepTypes>;

pub(crate) const PASS: PassDef = PassDef {
    name: "lower-affine",
    doc: "Lowers affine ops to the arith, scf, memref and vector dialects",
    options: &[],
    create: |_, _| {
        let mut conversions = Conversions::default();
        conversions.add(|cv, op: Apply| reduce(cv, op.0, arith::MinSI::emit));
        conversions.add(|cv, op: Min| reduce(cv, op.0, arith::MinSI::emit));
        conversions.add(|cv, op: Max| reduce(cv, op.0, arith::MaxSI::emit));
        access::add(&mut conversions);
        basis::add(&mut conversions);
        control::add(&mut conversions);
        pass(move |cx, body| {
            // Pipelines run this between two conversions to the LLVM dialect, and count on it to skip the descriptors
            // that the first has packed only to unpack them.
            crate::rewrite::fold_each::<terrace_dialect_llvm::ExtractValue>(cx.ctx, body);
            conversions.apply(cx, body, &KeepTypes)
        })
    },
};

/// Replaces the op by its map's results, combined with `choose` if there are several.
fn reduce(cv: &mut Lower<'_, '_>, op: Op, choose: Combine) -> Converted {
    let application = Application::of(cv.ctx, cv, op);
    let chosen = extremum(cv, &application, choose)?;
    cv.replace(op, &[chosen]);
    Ok(())
}

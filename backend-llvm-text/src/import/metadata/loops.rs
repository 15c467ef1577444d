//! Hints about how to transform loops.

use terrace_dialect_llvm as llvm;
use terrace_ir::decl::{ParamDef, Parametric};
use terrace_ir::{Attr, AttrKind, Context, Type};

use super::super::Importer;
use super::{Field, Node, Role};

/// How a hint's value is written.
#[derive(Clone, Copy)]
enum Value {
    /// A truth value, or nothing for true.
    Flag,
    /// The same, for a parameter that says the opposite.
    Negated,
    Count,
    Followup,
}

/// Each hint's name after `llvm.loop.`, the parameter of the annotation that it goes into, and the parameter of that.
const HINTS: &[(&str, &str, &str, Value)] = &[
    ("disable_nonforced", "disableNonforced", "", Value::Flag),
    ("mustprogress", "mustProgress", "", Value::Flag),
    ("isvectorized", "isVectorized", "", Value::Flag),
    ("vectorize.enable", "vectorize", "disable", Value::Negated),
    ("vectorize.predicate.enable", "vectorize", "predicateEnable", Value::Flag),
    ("vectorize.scalable.enable", "vectorize", "scalableEnable", Value::Flag),
    ("vectorize.width", "vectorize", "width", Value::Count),
    ("vectorize.followup_vectorized", "vectorize", "followupVectorized", Value::Followup),
    ("vectorize.followup_epilogue", "vectorize", "followupEpilogue", Value::Followup),
    ("vectorize.followup_all", "vectorize", "followupAll", Value::Followup),
    ("interleave.count", "interleave", "count", Value::Count),
    ("unroll.enable", "unroll", "disable", Value::Negated),
    ("unroll.disable", "unroll", "disable", Value::Flag),
    ("unroll.count", "unroll", "count", Value::Count),
    ("unroll.runtime.disable", "unroll", "runtimeDisable", Value::Flag),
    ("unroll.full", "unroll", "full", Value::Flag),
    ("unroll.followup_unrolled", "unroll", "followupUnrolled", Value::Followup),
    ("unroll.followup_remainder", "unroll", "followupRemainder", Value::Followup),
    ("unroll.followup_all", "unroll", "followupAll", Value::Followup),
    ("unroll_and_jam.enable", "unrollAndJam", "disable", Value::Negated),
    ("unroll_and_jam.disable", "unrollAndJam", "disable", Value::Flag),
    ("unroll_and_jam.count", "unrollAndJam", "count", Value::Count),
    ("unroll_and_jam.followup_outer", "unrollAndJam", "followupOuter", Value::Followup),
    ("unroll_and_jam.followup_inner", "unrollAndJam", "followupInner", Value::Followup),
    ("unroll_and_jam.followup_remainder_outer", "unrollAndJam", "followupRemainderOuter", Value::Followup),
    ("unroll_and_jam.followup_remainder_inner", "unrollAndJam", "followupRemainderInner", Value::Followup),
    ("unroll_and_jam.followup_all", "unrollAndJam", "followupAll", Value::Followup),
    ("llvm.licm.disable", "licm", "disable", Value::Flag),
    ("licm_versioning.disable", "licm", "versioningDisable", Value::Flag),
    ("distribute.enable", "distribute", "disable", Value::Negated),
    ("distribute.followup_coincident", "distribute", "followupCoincident", Value::Followup),
    ("distribute.followup_sequential", "distribute", "followupSequential", Value::Followup),
    ("distribute.followup_fallback", "distribute", "followupFallback", Value::Followup),
    ("distribute.followup_all", "distribute", "followupAll", Value::Followup),
    ("pipeline.disable", "pipeline", "disable", Value::Flag),
    ("pipeline.initiationinterval", "pipeline", "initiationinterval", Value::Count),
    ("peeled.count", "peeled", "count", Value::Count),
    ("unswitch.partial.disable", "unswitch", "partialDisable", Value::Flag),
];

/// A hint that has been read: the two parameters that lead to it, and its value.
type Hint = (&'static str, &'static str, Attr);

impl<'c> Importer<'c> {
    /// None if any of the hints is not known.
    pub(super) fn loop_annotation(&mut self, annotation: Field<'c>) -> Option<Attr> {
        self.convert(annotation, Role::Loop, |this, node| {
            let (ctx, mut hints, mut bounds) = (this.ctx, Vec::new(), ["startLoc", "endLoc"].into_iter());
            // The first field is the node itself.
            for &field in node.fields.get(1..)? {
                match this.tuple(field) {
                    Some(hint) => hints.extend(this.hint(&hint)?),
                    None => hints.extend(bounds.next().zip(this.location(field)).map(|(name, at)| (name, "", at))),
                }
            }
            let value = |outer: &str, inner: &str| hints.iter().find(|h| (h.0, h.1) == (outer, inner)).map(|h| h.2);
            let group = |outer: &str| gather(ctx, group_definition(outer)?, |inner| value(outer, inner));
            gather(ctx, llvm::LoopAnnotation::def(), |outer| value(outer, "").or_else(|| group(outer)))
        })
    }

    /// The inner None is for a hint that says nothing.
    fn hint(&mut self, hint: &Node<'c>) -> Option<Option<Hint>> {
        let (ctx, (&name, values)) = (self.ctx, hint.fields.split_first()?);
        let name = self.text_of(name)?.trim_start_matches("llvm.loop.");
        if name == "parallel_accesses" {
            // Groups that no access belongs to are left out.
            let groups: Vec<_> = values.iter().filter_map(|&group| self.converted(group, Role::AccessGroup)).collect();
            return Some((!groups.is_empty()).then(|| ("parallelAccesses", "", ctx.array(&groups))));
        }
        let &(_, outer, inner, kind) = HINTS.iter().find(|known| known.0 == name)?;
        let is_set = values.first().is_none_or(|&value| self.unsigned(value) != Some(0));
        let value = match kind {
            Value::Flag => is_set.into(),
            Value::Negated => (!is_set).into(),
            Value::Count => ctx.int(Type::I32, self.signed(*values.first()?)?),
            Value::Followup => self.loop_annotation(*values.first()?)?,
        };
        Some(Some((outer, inner, value)))
    }
}

fn group_definition(parameter: &str) -> Option<&'static ParamDef> {
    Some(match parameter {
        "vectorize" => llvm::LoopVectorize::def(),
        "interleave" => llvm::LoopInterleave::def(),
        "unroll" => llvm::LoopUnroll::def(),
        "unrollAndJam" => llvm::LoopUnrollAndJam::def(),
        "licm" => llvm::LoopLicm::def(),
        "distribute" => llvm::LoopDistribute::def(),
        "pipeline" => llvm::LoopPipeline::def(),
        "peeled" => llvm::LoopPeeled::def(),
        "unswitch" => llvm::LoopUnswitch::def(),
        _ => return None,
    })
}

/// The attribute whose parameters `value` gives by name, unless it gives none.
fn gather(ctx: &Context, def: &'static ParamDef, value: impl Fn(&str) -> Option<Attr>) -> Option<Attr> {
    let params: Vec<_> = def.params.iter().map(|param| value(param.name)).collect();
    params.iter().any(Option::is_some).then(|| ctx.intern_attr(AttrKind::Dialect(Parametric::new(ctx, def, &params))))
}

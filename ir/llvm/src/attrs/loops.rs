//! Hints about how to transform a loop, which its back edge carries. A `followup` holds those for a loop that results.

use terrace_ir::decl::prelude::*;

use super::kinds::{IntAttr, ListOf};
use super::metadata::AccessGroup;

type Followup = LoopAnnotation;

attrs! {
    template Hints { params: { disable?: BoolAttr }, format: "<%struct()>" }

    /// Whether and how to vectorise a loop.
    LoopVectorize = "llvm.loop_vectorize": Hints {
        params: {
            predicateEnable?: BoolAttr, scalableEnable?: BoolAttr, width?: IntAttr, followupVectorized?: Followup,
            followupEpilogue?: Followup, followupAll?: Followup,
        },
        alias: "loop_vectorize",
    }
    /// How many iterations to interleave.
    LoopInterleave = "llvm.loop_interleave" {
        params: { count: IntAttr },
        format: "<%struct()>",
        alias: "loop_interleave",
    }
    /// Whether and how far to unroll a loop.
    LoopUnroll = "llvm.loop_unroll": Hints {
        params: {
            count?: IntAttr, runtimeDisable?: BoolAttr, full?: BoolAttr, followupUnrolled?: Followup,
            followupRemainder?: Followup, followupAll?: Followup,
        },
        alias: "loop_unroll",
    }
    /// Whether and how far to unroll a loop and fuse the copies of the one inside it.
    LoopUnrollAndJam = "llvm.loop_unroll_and_jam": Hints {
        params: {
            count?: IntAttr, followupOuter?: Followup, followupInner?: Followup, followupRemainderOuter?: Followup,
            followupRemainderInner?: Followup, followupAll?: Followup,
        },
        alias: "loop_unroll_and_jam",
    }
    /// Whether to move invariant code out of a loop.
    LoopLicm = "llvm.loop_licm": Hints { params: { versioningDisable?: BoolAttr }, alias: "loop_licm" }
    /// Whether to split a loop into several.
    LoopDistribute = "llvm.loop_distribute": Hints {
        params: {
            followupCoincident?: Followup, followupSequential?: Followup, followupFallback?: Followup,
            followupAll?: Followup,
        },
        alias: "loop_distribute",
    }
    /// Whether and how tightly to overlap iterations.
    LoopPipeline = "llvm.loop_pipeline": Hints { params: { initiationinterval?: IntAttr }, alias: "loop_pipeline" }
    /// How many iterations have been peeled off a loop.
    LoopPeeled = "llvm.loop_peeled" { params: { count?: IntAttr }, format: "<%struct()>", alias: "loop_peeled" }
    /// Whether to copy a loop for a condition that is invariant on some paths only.
    LoopUnswitch = "llvm.loop_unswitch" {
        params: { partialDisable?: BoolAttr },
        format: "<%struct()>",
        alias: "loop_unswitch",
    }

    /// All that is said about one loop.
    LoopAnnotation = "llvm.loop_annotation" {
        params: {
            disableNonforced?: BoolAttr, vectorize?: LoopVectorize, interleave?: LoopInterleave, unroll?: LoopUnroll,
            unrollAndJam?: LoopUnrollAndJam, licm?: LoopLicm, distribute?: LoopDistribute, pipeline?: LoopPipeline,
            peeled?: LoopPeeled, unswitch?: LoopUnswitch, mustProgress?: BoolAttr, isVectorized?: BoolAttr,
            startLoc?: LocationAttr, endLoc?: LocationAttr, parallelAccesses?: ListOf<AccessGroup>,
        },
        format: "<%struct()>",
        alias: "loop_annotation",
    }
}

attr_value!(pub LocationAttr: Loc = "a location",
    |ctx, attr| matches!(attr.kind(ctx), AttrKind::Location(_)).then(|| Loc::from_attr(attr)),
    |value| value.to_attr(ctx));

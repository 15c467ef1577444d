//! The default pipeline: works out which passes take a module to the LLVM dialect, so that nobody orders them by hand.

use rustc_hash::FxHashSet;
use terrace_dialect_llvm::nvvm;
use terrace_dialects::{gpu, tensor};
use terrace_ir::builtin::{Module, UnrealizedCast};
use terrace_ir::decl::Dialect;
use terrace_ir::{Body, Context, Diagnostic, Op, Result};

use crate::lower::vector::sizes::{defined_types, is_too_large};
use crate::to_llvm::{LlvmOptions, LlvmTypes};
use crate::{Pipeline, PipelineError, Registry, Settings, TypeConverter};

/// One step on the way down. Ops are named in full (`memref.realloc`) or by their dialect (`memref`).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Lowering {
    /// Passes, written as in a pipeline.
    pub passes: &'static str,
    /// The step runs if the module has one of these ops, or an earlier step may create one.
    pub needed_by: &'static [&'static str],
    /// The ops that it may create.
    pub creates: &'static [&'static str],
    /// The lowest optimisation level at which it runs; above 0 only for a step that is not needed.
    pub level: u8,
    /// Whether it runs under these settings, if their level allows it.
    pub condition: fn(Settings) -> bool,
}

impl Lowering {
    /// A step that runs at every level, if the module needs it.
    pub const fn new(
        passes: &'static str,
        needed_by: &'static [&'static str],
        creates: &'static [&'static str],
    ) -> Self {
        Self { passes, needed_by, creates, level: 0, condition: |_| true }
    }

    /// The same step, left out below this optimisation level.
    #[must_use]
    pub const fn from_level(self, level: u8) -> Self {
        Self { level, ..self }
    }

    /// The same step, left out under the settings that `condition` rejects.
    #[must_use]
    pub const fn only_if(self, condition: fn(Settings) -> bool) -> Self {
        Self { condition, ..self }
    }

    /// `name` is an op's or a dialect's.
    fn is_needed_by(&self, name: &str) -> bool {
        let is_inside = |op: &str, dialect: &str| op.strip_prefix(dialect).is_some_and(|rest| rest.starts_with('.'));
        self.needed_by.iter().any(|&needed| needed == name || is_inside(name, needed) || is_inside(needed, name))
    }
}

/// The steps before `convert-to-llvm`, in order.
#[rustfmt::skip]
pub(crate) const LOWERINGS: &[Lowering] = &[
    Lowering::new("check-vector-sizes", &[HUGE_VECTOR], &[]),
    Lowering::new("fix-vector-scale", &[SCALABLE], &["vector.insert_strided_slice", "arith"]),
    Lowering::new("linalg-lower-to-loops", crate::views::COMPUTATIONS, &["scf.for", "arith"]),
    Lowering::new("lower-affine", STRUCTURED_AFFINE, &["scf", "memref.load", "vector.load", "arith"]),
    Lowering::new("expand-realloc", &["memref.realloc"], &["scf.if", "memref.subview", "memref.copy", "arith"]).only_if(is_checked),
    Lowering::new("insert-checks", &["memref", "tensor", "vector", "linalg", "bufferization"], CHECKS).only_if(is_checked),
    Lowering::new("convert-shape-constraints", &["shape"], &["cf.assert"]),
    Lowering::new("shape-to-shape-lowering,convert-shape-to-std", &["shape"], &["tensor", "scf.for", "scf.if", "memref.dim", "cf.assert", "arith"]),
    Lowering::new("async-copy-tensors", &["async.execute", "async.func"], &[]),
    Lowering::new("decompose-linalg-ops", COMPOSITE_LINALG, &["linalg.generic", "tensor", "memref.alloc", "scf.if", "arith", "math"]),
    Lowering::new("convert-elementwise-to-linalg", &["tensor"], &["linalg.generic"]),
    Lowering::new(FUSE, &["tensor"], &["linalg.generic", "arith"]).from_level(2),
    Lowering::new("mark-manual-buffers", ON_TENSORS, &[]),
    Lowering::new(BUFFERIZE, ON_TENSORS, BUFFER_OPS),
    Lowering::new(PLACE_BUFFERS, ON_TENSORS, &["memref.alloca"]).from_level(1),
    Lowering::new(FREE_BUFFERS, ON_TENSORS, &["bufferization", "scf.if", "cf.br", "arith"]),
    Lowering::new("convert-bufferization-to-memref", &["bufferization.clone", "bufferization.dealloc"], &["memref", "scf.for", "func", "arith"]),
    Lowering::new(SEPARATE_KERNELS, &["gpu"], &["scf.for", "memref.load", "affine.apply", "arith"]),
    Lowering::new("convert-linalg-to-runtime", &["linalg"], &["func", "memref.extract_strided_metadata", "affine.apply", "arith"]).from_level(2).only_if(|settings| !settings.strict_fp),
    Lowering::new("convert-linalg-to-fast-loops", &["linalg"], &["scf.for", "memref.load", "affine.apply", "arith"]).from_level(2).only_if(|settings| !settings.strict_fp),
    Lowering::new("convert-linalg-to-loops", &["linalg"], &["scf.for", "memref.load", "affine.apply", "arith"]),
    Lowering::new("prepare-vectors", COMPOSITE_VECTOR, &["vector.load", "scf.if", "scf.for", "memref.load", "affine.apply", "arith"]),
    Lowering::new("expand-realloc", &["memref.realloc"], &["scf.if", "memref.subview", "memref.copy", "arith"]),
    Lowering::new("gpu.module(expand-strided-copies)", &["gpu"], &["scf.for", "memref.load", "arith"]),
    Lowering::new("memref-expand", &["memref.reshape"], &["memref.reinterpret_cast", "arith"]),
    Lowering::new("expand-strided-metadata", VIEWS, &["affine.apply", "memref.reinterpret_cast", "arith"]),
    Lowering::new("inline-small-functions", &["func.call", "llvm.call"], &[]).from_level(2),
    Lowering::new("canonicalize,cse", &["arith", "math", "index", "memref", "scf", "affine", "vector"], &["arith"]).from_level(1),
    Lowering::new("lower-affine", &["affine"], &["arith"]),
    Lowering::new("loop-invariant-code-motion", &["scf"], &[]).from_level(2),
    Lowering::new("hoist-checks,canonicalize,cse", &["checked"], &["scf.if", "arith"]).from_level(1),
    Lowering::new("optimize-loops", LOOPS, FAST_LOOPS).only_if(|settings| settings.level == 2 && !settings.strict_fp).from_level(2),
    Lowering::new("optimize-loops{strict-fp}", LOOPS, FAST_LOOPS).only_if(|settings| settings.level == 2 && settings.strict_fp).from_level(2),
    Lowering::new("optimize-loops{eager}", LOOPS, FAST_LOOPS).only_if(|settings| !settings.strict_fp).from_level(3),
    Lowering::new("optimize-loops{eager strict-fp}", LOOPS, FAST_LOOPS).only_if(|settings| settings.strict_fp).from_level(3),
    Lowering::new("gpu.module(expand-elementary-functions)", &["gpu"], &["arith", "math", "vector", "cf", "func"]),
    Lowering::new("prepare-arithmetic", &["arith", "math", "vector"], &["arith", "math", "cf", "func"]),
    Lowering::new("async-func-to-async-runtime,async-to-async-runtime", ASYNC_TASKS, &["async.runtime", "cf", "arith"]),
    Lowering::new("async-runtime-ref-counting{keep-manual},async-runtime-ref-counting-opt,convert-async-to-llvm", &["async.runtime", "async.coro"], &["cf", "arith", "func"]),
    Lowering::new("gpu.module(convert-scf-to-cf)", &["gpu"], &["cf", "arith"]),
    Lowering::new("convert-parallel-to-runtime", &["scf.parallel", "scf.forall"], &["scf", "arith", "func", "memref.alloca"]),
    Lowering::new("convert-scf-to-cf", &["scf"], &["cf", "arith"]),
    Lowering::new("mem2reg", &["memref.alloca", "llvm.alloca"], &["ub"]).from_level(1),
    Lowering::new("guard-allocations", &["memref.alloc"], &["checked.require", "arith"]),
    Lowering::new("convert-assert-to-fault", &["cf.assert", "checked.require"], &[]),
    Lowering::new("erase-unreachable-blocks,convert-gpu-to-nvvm,gpu-to-llvm", &["gpu"], &[]),
];

const LOOPS: &[&str] = &["scf.for", "scf.parallel"];
const FAST_LOOPS: &[&str] = &["scf.parallel", "scf.if", "vector.load", "arith", "math"];

/// Under `--strict-fp` it runs first, for the passes, and last, for the back ends.
const STRICT_FP: &str = "enforce-strict-fp";

fn is_checked(settings: Settings) -> bool {
    settings.checked
}

/// What checks are made of.
const CHECKS: &[&str] = &["checked", "scf.if", "memref.dim", "vector.shape_cast", "affine.apply", "arith"];

/// Kernels get plain loops, before the steps that are meant for the host's processor and threads.
const SEPARATE_KERNELS: &str =
    "gpu-launch-sink-index-computations,gpu-kernel-outlining,gpu-merge-modules,gpu.module(convert-linalg-to-loops)";

/// The affine ops that become more than arithmetic. They go first, so that no other step has to keep their rules for
/// dimensions and symbols.
const STRUCTURED_AFFINE: &[&str] = &[
    "affine.for",
    "affine.if",
    "affine.parallel",
    "affine.load",
    "affine.store",
    "affine.vector_load",
    "affine.vector_store",
    "affine.prefetch",
    "affine.dma_start",
    "affine.dma_wait",
];

/// The async ops that are not yet those of coroutines or of the runtime.
const ASYNC_TASKS: &[&str] = &[
    "async.execute",
    "async.await",
    "async.await_all",
    "async.create_group",
    "async.add_to_group",
    "async.func",
    "async.call",
];

/// The linalg ops that are not one loop nest.
const COMPOSITE_LINALG: &[&str] = &[
    "linalg.softmax",
    "linalg.pack",
    "linalg.unpack",
    "linalg.winograd_filter_transform",
    "linalg.winograd_input_transform",
    "linalg.winograd_output_transform",
];

/// The vector ops that may be more than one op of the LLVM dialect for each row.
const COMPOSITE_VECTOR: &[&str] = &[
    "vector.compressstore",
    "vector.constant_mask",
    "vector.contract",
    "vector.create_mask",
    "vector.deinterleave",
    "vector.expandload",
    "vector.extract_strided_slice",
    "vector.gather",
    "vector.insert_strided_slice",
    "vector.interleave",
    "vector.mask",
    "vector.maskedload",
    "vector.maskedstore",
    "vector.multi_reduction",
    "vector.outerproduct",
    "vector.scan",
    "vector.scatter",
    "vector.shape_cast",
    "vector.transfer_read",
    "vector.transfer_write",
    "vector.transpose",
    "vector.type_cast",
];

/// Also stands for any use of a scalable vector outside the LLVM dialect.
const SCALABLE: &str = "vector.vscale";

/// Stands for a type, not an op.
const HUGE_VECTOR: &str = "a huge vector";

const FUSE: &str = "linalg-fuse-elementwise-ops,linalg-fill-splats,linalg-reuse-inputs";

const BUFFERIZE: &str =
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}";

const ON_TENSORS: &[&str] = &["tensor", "bufferization"];

/// Only small buffers: one that leaves a loop or the heap is no longer freed after its last use.
const PLACE_BUFFERS: &str = "buffer-loop-hoisting{max-alloc-size-in-bytes=16384},\
                             promote-buffers-to-stack{max-frame-size-in-bytes=8192}";

const FREE_BUFFERS: &str = "ownership-based-buffer-deallocation{private-function-dynamic-ownership}";

/// What ops on tensors turn into.
const BUFFER_OPS: &[&str] = &["memref", "linalg.map", "scf.for", "affine.apply", "arith"];

/// The memref ops that have no direct form in the LLVM dialect.
const VIEWS: &[&str] = &["memref.subview", "memref.expand_shape", "memref.collapse_shape"];

/// Always last. A block's arguments are converted with a branch to it, so every block needs one.
const TO_LLVM: &str = "erase-unreachable-blocks,convert-to-llvm,reconcile-unrealized-casts,guard-integer-division";

/// Tensors, and scalable or huge vectors, need steps of their own, whichever dialects' ops handle them. Gives a name for each.
fn needs_of_types(ctx: &Context, module: &Body) -> impl Iterator<Item = &'static str> + use<> {
    let (mut has_tensors, mut has_scalable, mut has_huge) = (false, false, false);
    module.walk_deep(&mut |body, op| {
        for ty in defined_types(ctx, body, op) {
            has_huge |= is_too_large(ctx, ty);
            has_tensors |= ty.is_tensor(ctx);
            has_scalable |= ty
                .as_vector(ctx)
                .or_else(|| ty.element(ctx)?.as_vector(ctx))
                .is_some_and(|vector| vector.is_scalable())
                && !std::ptr::eq(body.def(op).dialect, &terrace_dialect_llvm::DIALECT);
        }
    });
    let needs = [(has_tensors, tensor::DIALECT.name), (has_scalable, SCALABLE), (has_huge, HUGE_VECTOR)];
    needs.into_iter().filter_map(|(is_needed, name)| is_needed.then_some(name))
}

impl Pipeline {
    /// The passes that lower this module to the LLVM dialect for running.
    pub fn lowering(
        ctx: &Context,
        registry: &Registry,
        module: &Body,
        settings: impl Into<Settings>,
    ) -> Result<Self, PipelineError> {
        let settings = settings.into();
        let mut defs = FxHashSet::default();
        module.walk_deep(&mut |body, op| _ = defs.insert(body.def(op)));
        let mut present: Vec<_> = defs.into_iter().map(|def| def.name).collect();
        present.extend(needs_of_types(ctx, module));
        let mut pipeline = Self::new();
        if settings.strict_fp {
            pipeline.add_text(registry, STRICT_FP)?;
        }
        for step in registry.lowerings.iter().filter(|step| step.level <= settings.level && (step.condition)(settings))
        {
            if present.iter().any(|name| step.is_needed_by(name)) {
                pipeline.add_text(registry, step.passes)?;
                present.extend(step.creates);
            }
        }
        pipeline.add_text(registry, TO_LLVM)?;
        if settings.strict_fp {
            pipeline.add_text(registry, STRICT_FP)?;
        }
        Ok(pipeline)
    }
}

/// Checks that nothing but the LLVM dialect is left, as the back ends need. The error names the first other op, and
/// the pass that lowers it or the reason why none can.
pub fn require_lowered(ctx: &Context, registry: &Registry, module: &Body) -> Result<()> {
    require_dialects(ctx, registry, module, &[&terrace_dialect_llvm::DIALECT])
}

/// As [`require_lowered`], but the `nvvm` dialect may be left too, since LLVM IR has a form for it.
pub fn require_exportable(ctx: &Context, registry: &Registry, module: &Body) -> Result<()> {
    require_dialects(ctx, registry, module, &[&terrace_dialect_llvm::DIALECT, &nvvm::DIALECT])
}

fn require_dialects(ctx: &Context, registry: &Registry, module: &Body, allowed: &[&Dialect]) -> Result<()> {
    let (mut first, mut first_cast) = (None, None);
    module.walk_deep(&mut |body, op| {
        if !allowed.iter().any(|&dialect| std::ptr::eq(body.def(op).dialect, dialect)) && !body.is::<Module>(op) {
            // A cast is usually there because of another op.
            if body.is::<UnrealizedCast>(op) { &mut first_cast } else { &mut first }.get_or_insert((body, op));
        }
    });
    let Some((body, op)) = first.or(first_cast) else { return Ok(()) };
    let error = Diagnostic::error(body.loc(op), format!("'{}' is not lowered to the LLVM dialect", body.name(ctx, op)));
    Err(error.with_help(advice(ctx, registry, module, body, op)))
}

fn advice(ctx: &Context, registry: &Registry, module: &Body, body: &Body, op: Op) -> String {
    let (def, layout) = (body.def(op), terrace_dialect_llvm::DataLayout::of(ctx, module));
    let converter = LlvmTypes::new(ctx, layout, LlvmOptions::default(), registry.llvm_type_rules.clone());
    let mut types = body.types_of(body.operands(op)).into_iter().chain(defined_types(ctx, body, op));
    let names_it = |step: &&Lowering| step.level == 0 && step.is_needed_by(def.name);
    if !def.is_registered() {
        "its dialect is not registered, so nothing is known about what it does".to_owned()
    } else if (std::ptr::eq(def.dialect, &nvvm::DIALECT) || gpu::is_device_op(def))
        && !module.is::<gpu::Module>(module.root())
    {
        "it runs only on a GPU, so it must be in a 'gpu.launch' or a 'gpu.module'".to_owned()
    } else if std::ptr::eq(def.dialect, &gpu::DIALECT) && module.is::<gpu::Module>(module.root()) {
        "only the host can allocate, copy and launch".to_owned()
    } else if body.is::<gpu::Module>(op) {
        "'--lower-to-llvm' has clang turn it into PTX, if it stands at the top level".to_owned()
    } else if let Some(ty) = types.find(|&ty| converter.convert(ctx, ty).is_none()) {
        format!("Terrace has no LLVM form for the type '{}'", ty.display(ctx))
    } else if body.is::<UnrealizedCast>(op) {
        "'--reconcile-unrealized-casts' removes casts that cancel out; any other has no meaning at run time".to_owned()
    } else if registry.llvm_conversions(|_| true).handles(def) {
        "'--convert-to-llvm' lowers it where its form allows; '--lower-to-llvm' also runs the passes that prepare it"
            .to_owned()
    } else if let Some(step) = registry.lowerings.iter().rfind(names_it) {
        format!("the pass '{}' lowers it; '--lower-to-llvm' chooses all the passes", step.passes)
    } else {
        "Terrace has no pass that lowers it".to_owned()
    }
}

//! The host's ops as calls of the runtime, each with its place in the source.
//!
//! The device does all work in the order it was started. That keeps every dependency, so a token holds nothing.

use rustc_hash::FxHashMap;
use terrace_dialect_llvm::{self as llvm, ArrayType, GepFlags, GepIndex, Linkage, build};
use terrace_dialects::gpu;
use terrace_dialects::memref::layout;
use terrace_ir::{AttrKind, Body, Context, Name, Op, Type, Value, symbol_name};

use super::device::resize;
use super::ptx_symbol;
use crate::lower::gpu::members;
use crate::to_llvm::faults::source_place;
use crate::to_llvm::func::unpack;
use crate::to_llvm::memref::{allocate_with, byte_size, extent_in_bytes, in_space, spill, with_temporary_stack};
use crate::to_llvm::strings::shared_text;
use crate::to_llvm::{Descriptor, LlvmConversions, ToLlvm, call_external};
use crate::{Converted, Failure, Values};

/// How kernels take their arguments.
pub(super) struct Kernels {
    /// The types of those that are converted, by module and name.
    converted: FxHashMap<[Name; 2], llvm::FuncType>,
    /// Whether the others will take bare pointers.
    others_are_bare: bool,
}

impl Kernels {
    pub fn of<'a>(ctx: &Context, modules: impl Iterator<Item = &'a Body>, others_are_bare: bool) -> Self {
        let mut converted = FxHashMap::default();
        for module in modules {
            for function in members(module).into_iter().filter_map(|op| module.cast::<llvm::Func>(op)) {
                let key = symbol_name(ctx, module, module.root()).map(|name| [name, function.sym_name(ctx, module)]);
                converted.extend(key.map(|key| (key, function.function_type(ctx, module))));
            }
        }
        Self { converted, others_are_bare }
    }
}

pub(super) fn add_conversions(conversions: &mut LlvmConversions, kernels: Kernels) {
    conversions.add(|cv, op: gpu::Wait| finish(cv, op.0, None));
    conversions.add(alloc);
    conversions.add(dealloc);
    conversions.add(memcpy);
    conversions.add(memset);
    conversions.add(move |cv, op| launch(cv, op, &kernels));
}

fn call_runtime(cv: &mut ToLlvm<'_, '_>, name: &str, result: Option<Type>, arguments: &[Value]) -> llvm::Call {
    let (cx, b) = cv.parts();
    let place = source_place(cx, b);
    call_external(cv, name, result, &[arguments, &place].concat())
}

/// Replaces the op by its result and its token. Without a token it waits for the device.
fn finish(cv: &mut ToLlvm<'_, '_>, op: Op, result: Option<Value>) -> Converted {
    let (pointer, mut results) = (cv.types.pointer, Values::from_iter(result));
    match gpu::async_token(cv.ctx, cv, op) {
        Some(_) => results.push(llvm::Zero::emit(cv, pointer)),
        None => _ = call_runtime(cv, "terrace_gpu_wait", None, &[]),
    }
    cv.replace(op, &results);
    Ok(())
}

fn to_i64(cv: &mut ToLlvm<'_, '_>, value: Value) -> Value {
    resize(cv, value, Type::I64, true)
}

fn alloc(cv: &mut ToLlvm<'_, '_>, op: gpu::Alloc) -> Converted {
    let (pointer, is_shared) = (cv.types.pointer, op.host_shared(cv.ctx, cv));
    let descriptor = allocate_with(cv, op.0, 1, &|cv, bytes| {
        let arguments = [to_i64(cv, bytes), build::int(cv, Type::I32, is_shared.into())];
        let call = call_runtime(cv, "terrace_gpu_alloc", Some(pointer), &arguments);
        cv.result(call.0, 0)
    })?;
    finish(cv, op.0, Some(descriptor.0))
}

fn dealloc(cv: &mut ToLlvm<'_, '_>, op: gpu::Dealloc) -> Converted {
    let allocated = Descriptor(cv.value(op.memref(cv))?).allocated(cv);
    let allocated = in_space(cv, cv.types.pointer, allocated);
    call_runtime(cv, "terrace_gpu_free", None, &[allocated]);
    finish(cv, op.0, None)
}

/// The address of a buffer's first element, and its size in bytes.
fn span(cv: &mut ToLlvm<'_, '_>, op: Op, memref: Value) -> Converted<[Value; 2]> {
    let (ctx, ty) = (cv.ctx, cv.type_of(memref));
    if !ty.as_memref(ctx).is_some_and(|memref| layout::is_contiguous(ctx, memref)) {
        let error =
            cv.error(op, format!("needs elements that follow one another, unlike those of '{}'", ty.display(ctx)));
        return Err(error.with_help("copy through a buffer with no layout").into());
    }
    let start = Descriptor::element_address(cv, memref, &[], false)?;
    let descriptor = Descriptor(cv.value(memref)?);
    let bytes = extent_in_bytes(cv, memref, descriptor)?;
    Ok([in_space(cv, cv.types.pointer, start), to_i64(cv, bytes)])
}

fn memcpy(cv: &mut ToLlvm<'_, '_>, op: gpu::Memcpy) -> Converted {
    let spans = [span(cv, op.0, op.dst(cv))?, span(cv, op.0, op.src(cv))?];
    call_runtime(cv, "terrace_gpu_copy", None, spans.as_flattened());
    finish(cv, op.0, None)
}

fn memset(cv: &mut ToLlvm<'_, '_>, op: gpu::Memset) -> Converted {
    let (value, [start, bytes]) = (cv.value(op.value(cv))?, span(cv, op.0, op.dst(cv))?);
    let size = byte_size(cv, cv.type_of(value), GepIndex::Constant(1));
    let size = to_i64(cv, size);
    with_temporary_stack(cv, |cv| {
        let one = build::int(cv, Type::I64, 1);
        let element = spill(cv, value, one);
        call_runtime(cv, "terrace_gpu_fill", None, &[start, bytes, element, size]);
    });
    finish(cv, op.0, None)
}

/// The values that the kernel is passed. Its own type tells whether it takes bare pointers.
fn parameters(
    cv: &mut ToLlvm<'_, '_>,
    op: gpu::LaunchFunc,
    wanted: Option<&[Type]>,
    mut bare: bool,
) -> Converted<Vec<Value>> {
    let (ctx, types, arguments) = (cv.ctx, cv.types, Values::from_slice(op.arguments(cv)));
    let passed = |bare| types.signature(ctx, &cv.types_of(&arguments), &[], bare).map(|ty| ty.params(ctx));
    // Pointers are passed alike whatever their address spaces.
    let alike = |(a, b): (&Type, &Type)| a == b || (llvm::is_pointer(ctx, *a) && llvm::is_pointer(ctx, *b));
    if let Some(wanted) = wanted {
        let fits =
            |&bare: &bool| passed(bare).is_some_and(|it| it.len() == wanted.len() && it.iter().zip(wanted).all(alike));
        bare = [false, true].into_iter().find(fits).ok_or_else(|| {
            let [found, wanted] =
                [passed(false).unwrap_or_default(), wanted].map(|types| Type::display_list(ctx, types));
            cv.error(op, format!("passes {found} to a kernel that takes {wanted}"))
        })?;
    }
    passed(bare).ok_or(Failure::NoMatch)?;
    let mut parameters = Vec::new();
    for argument in arguments {
        let (ty, converted) = (cv.type_of(argument), cv.expand(argument)?);
        parameters.extend(unpack(cv, ty, converted, bare));
    }
    Ok(parameters)
}

/// An array of the values on the stack.
fn array(cv: &mut ToLlvm<'_, '_>, element: Type, values: &[Value], one: Value) -> Value {
    let (pointer, ty) = (cv.types.pointer, ArrayType::get(cv.ctx, values.len().max(1) as u64, element));
    let start = build::alloca(cv, pointer, ty, one, None);
    for (index, &value) in (0..).zip(values) {
        let slot = build::gep(cv, element, start, &[GepIndex::Constant(index)], GepFlags::NONE);
        llvm::Store::build(cv, value, slot);
    }
    start
}

fn launch(cv: &mut ToLlvm<'_, '_>, op: gpu::LaunchFunc, kernels: &Kernels) -> Converted {
    let (ctx, pointer) = (cv.ctx, cv.types.pointer);
    let AttrKind::SymbolRef(module, nested) = op.kernel(ctx, cv).kind(ctx) else { return Err(Failure::NoMatch) };
    let &[kernel] = &nested[..] else { return Err(Failure::NoMatch) };
    if op.stream(cv).is_some() {
        return Err(cv.error(op, "names a stream, but Terrace's runtime has only its own").into());
    }
    let wanted = kernels.converted.get(&[*module, kernel]).map(|ty| ty.params(ctx));
    let parameters = parameters(cv, op, wanted, kernels.others_are_bare)?;
    let mut sizes = cv.values_of(|body| gpu::launch_sizes(body, op.0))?;
    let has_clusters = build::int(cv, Type::I32, (sizes.len() > 6).into());
    sizes.iter_mut().for_each(|size| *size = to_i64(cv, *size));
    let shared_bytes = op.shared_bytes(cv).unwrap_or_else(|| build::int(cv, Type::I32, 0));

    let (ptx, loaded) =
        (ptx_symbol(ctx, *module), ctx.name_from_bytes(&[b"terrace_loaded_", module.as_bytes(ctx)].concat()));
    cv.cx.declare(ptx, |b| llvm::Global::build(b, ptx, Linkage::External, Type::I8).set_constant(ctx, b, true));
    cv.cx.declare(loaded, |b| {
        llvm::Global::build(b, loaded, Linkage::Private, Type::I64).set_value(ctx, b, Some(ctx.int(Type::I64, 0)));
    });
    let name = shared_text(cv.cx, kernel.as_bytes(ctx));
    let [ptx, loaded, name] = [ptx, loaded, name].map(|symbol| llvm::AddressOf::emit(cv, pointer, symbol));
    with_temporary_stack(cv, |cv| {
        let one = build::int(cv, Type::I64, 1);
        let addresses: Vec<_> = parameters.iter().map(|&parameter| spill(cv, parameter, one)).collect();
        let (sizes, addresses) = (array(cv, Type::I64, &sizes, one), array(cv, pointer, &addresses, one));
        call_runtime(
            cv,
            "terrace_gpu_launch",
            None,
            &[ptx, loaded, name, sizes, has_clusters, shared_bytes, addresses],
        );
    });
    finish(cv, op.0, None)
}

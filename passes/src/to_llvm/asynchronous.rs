//! `--convert-async-to-llvm`: coroutine ops become LLVM's intrinsics, and runtime ops calls of MLIR's async runtime API.
//!
//! The dialect's types become pointers wherever they stand, so ops that only pass them on need no pattern.

use terrace_dialect_llvm::{self as llvm, FuncType, PointerType, StructType, build, intr};
use terrace_dialects::asynchronous::{self, GroupType, coro, is_awaitable, payload, runtime};
use terrace_dialects::{arith, func};
use terrace_ir::builtin::UnrealizedCast;
use terrace_ir::decl::OpType;
use terrace_ir::{Body, Context, Op, Type, TypeKind, Value};

use super::{LlvmConversions, ToLlvm, TypeRule, UnrankedDescriptor, call_external, pass_with_rules};
use crate::lower::asynchronous::ref_counting::too_early;
use crate::transforms::reconcile_casts::reconcile;
use crate::{Converted, OptionDef, OptionKind, PassDef, Types, Values};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-async-to-llvm",
    doc: "Converts coroutines to LLVM's intrinsics, and the ops of the async runtime to calls",
    options: &[OptionDef::new("use-opaque-pointers", OptionKind::Bool(true), "Use !llvm.ptr, and not !llvm.ptr<i8>")],
    create: |options, registry| {
        let is_opaque = options.bool("use-opaque-pointers");
        let rule: TypeRule =
            if is_opaque { |_, ctx, ty| rule(ctx, ty, true) } else { |_, ctx, ty| rule(ctx, ty, false) };
        let convert = pass_with_rules(options, [&registry.llvm_type_rules[..], &[rule]].concat(), conversions());
        Box::new(move |cx, body| {
            convert(cx, body)?;
            cx.for_each_body(body, &|cx, body| {
                retype(cx.ctx, body, is_opaque);
                Ok(())
            })
        })
    },
};

const RESUME: &str = "__resume";

/// What MLIR's runtime aligns a value's storage to.
const STORAGE_ALIGNMENT: u64 = 16;

/// What the type becomes, if it is one of the dialect's or a function's that has one.
fn lowered(ctx: &Context, ty: Type, is_opaque: bool) -> Option<Type> {
    if let Some(function) = ty.as_function(ctx) {
        let each =
            |types: &[Type]| types.iter().map(|&ty| lowered(ctx, ty, is_opaque).unwrap_or(ty)).collect::<Types>();
        Some(ctx.function_type(&each(&function.inputs), &each(&function.results))).filter(|&new| new != ty)
    } else if is_awaitable(ctx, ty) || coro::HandleType::cast(ctx, ty).is_some() {
        Some(PointerType::get(ctx, (!is_opaque).then_some(Type::I8), 0))
    } else {
        (coro::IdType::cast(ctx, ty).is_some() || coro::StateType::cast(ctx, ty).is_some())
            .then(|| llvm::TokenType::get(ctx))
    }
}

fn rule(ctx: &Context, ty: Type, is_opaque: bool) -> Option<Types> {
    lowered(ctx, ty, is_opaque).filter(|_| ty.as_function(ctx).is_none()).map(|ty| Types::from_slice(&[ty]))
}

/// Changes the types of the values that no pattern has replaced, and removes the casts to and from them.
fn retype(ctx: &Context, body: &mut Body, is_opaque: bool) {
    let (root, mut values) = (body.root(), Vec::new());
    for op in [root].into_iter().chain(body.nested_ops(root)) {
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        let defined = body.results(op).chain(blocks.flat_map(|block| body.arguments(block)).copied());
        values.extend(defined.filter_map(|value| Some((value, lowered(ctx, body.type_of(value), is_opaque)?))));
    }
    let mut casts = Vec::new();
    for (value, ty) in values {
        body.set_type(value, ty);
        casts.extend(body.users(value).chain(body.defining_op(value)).filter(|&op| body.is::<UnrealizedCast>(op)));
    }
    casts.sort_by_key(|cast| cast.index());
    casts.dedup();
    reconcile(body, casts);
    if let Some(function) = body.cast::<func::Func>(root)
        && let Some(ty) = lowered(ctx, function.function_type(ctx, body), is_opaque)
    {
        function.set_function_type(ctx, body, ty);
    }
}

/// The names of a function for a token, a value and a group, after `mlirAsyncRuntime`.
type Names = [&'static str; 3];

fn conversions() -> LlvmConversions {
    use asynchronous::{AddToGroup, Await, AwaitAll, Call, CreateGroup, Execute, Func};
    let mut all = LlvmConversions::default();
    for def in
        [Execute::def(), Await::def(), AwaitAll::def(), CreateGroup::def(), AddToGroup::def(), Func::def(), Call::def()]
    {
        all.add_for(def, |cv, op| Err(too_early(cv, op).into()));
    }
    for (def, names) in [
        (runtime::SetAvailable::def(), ["EmplaceToken", "EmplaceValue", ""]),
        (runtime::SetError::def(), ["SetTokenError", "SetValueError", ""]),
        (runtime::IsError::def(), ["IsTokenError", "IsValueError", "IsGroupError"]),
        (runtime::Await::def(), ["AwaitToken", "AwaitValue", "AwaitAllInGroup"]),
    ] {
        all.add_for(def, move |cv, op| forward(cv, op, name_for(cv, op, names), None));
    }
    all.add(|cv, op: runtime::AwaitAndResume| {
        let names = ["AwaitTokenAndExecute", "AwaitValueAndExecute", "AwaitAllInGroupAndExecute"];
        let resume = resume_function(cv)?;
        forward(cv, op.0, name_for(cv, op.0, names), Some(resume))
    });
    all.add(|cv, op: runtime::Resume| {
        resume_function(cv).and_then(|resume| forward(cv, op.0, "Execute", Some(resume)))
    });
    for (def, name) in [(runtime::AddRef::def(), "AddRef"), (runtime::DropRef::def(), "DropRef")] {
        all.add_for(def, move |cv, op| {
            let count = runtime::AddRef(op).count(cv.ctx, cv);
            let count = arith::Constant::int(cv, Type::I64, count);
            forward(cv, op, name, Some(count))
        });
    }
    all.add(|cv, op: runtime::NumWorkerThreads| {
        let count = call(cv, "mlirAsyncRuntimGetNumWorkerThreads", &[Type::INDEX], &[]);
        cv.replace(op, &count);
        Ok(())
    });
    all.add(convert_create);
    all.add(convert_create_group);
    all.add(convert_add_to_group);
    all.add(convert_store);
    all.add(convert_load);
    add_coroutine_conversions(&mut all);
    all
}

/// The type of tokens, values, groups and coroutines.
fn handle_type(cv: &mut ToLlvm<'_, '_>) -> Converted<Type> {
    cv.convert_type(coro::HandleType::get(cv.ctx))
}

/// A pointer to the type, which says so if handles do.
fn pointer_to(cv: &mut ToLlvm<'_, '_>, element: Type) -> Converted<Type> {
    Ok(PointerType::get(cv.ctx, llvm::pointee(cv.ctx, handle_type(cv)?).map(|_| element), 0))
}

fn null(cv: &mut ToLlvm<'_, '_>, pointer: Type) -> Value {
    if pointer == cv.types.pointer { llvm::Zero::emit(cv, pointer) } else { llvm::Null::emit(cv, pointer) }
}

fn call(cv: &mut ToLlvm<'_, '_>, name: &str, results: &[Type], arguments: &[Value]) -> Values {
    let (symbol, ty) = (cv.ctx.name(name), cv.ctx.function_type(&cv.types_of(arguments), results));
    cv.cx.declare(symbol, |b| _ = func::Func::declare(b, name, ty));
    let call = func::Call::build(cv, results, arguments, symbol);
    cv.results(call.0).collect()
}

fn call_api(cv: &mut ToLlvm<'_, '_>, name: &str, results: &[Type], arguments: &[Value]) -> Values {
    call(cv, &format!("mlirAsyncRuntime{name}"), results, arguments)
}

fn name_for(cv: &ToLlvm<'_, '_>, op: Op, [token, value, group]: Names) -> &'static str {
    match cv.type_of(cv.operand(op, 0)) {
        ty if payload(cv.ctx, ty).is_some() => value,
        ty if GroupType::cast(cv.ctx, ty).is_some() => group,
        _ => token,
    }
}

/// Replaces the op by a call with its operands, and perhaps one more.
fn forward(cv: &mut ToLlvm<'_, '_>, op: Op, name: &str, last: Option<Value>) -> Converted {
    let (mut arguments, results) = (cv.converted_operands(op)?, cv.result_types(op));
    arguments.extend(last);
    let results = call_api(cv, name, &results, &arguments);
    cv.replace(op, &results);
    Ok(())
}

/// The address of the function through which the runtime resumes a coroutine.
fn resume_function(cv: &mut ToLlvm<'_, '_>) -> Converted<Value> {
    let (ctx, name, loc) = (cv.ctx, cv.ctx.name(RESUME), cv.loc);
    let ty = FuncType::of(ctx, None, &[handle_type(cv)?]);
    cv.cx.declare(name, |b| {
        b.loc = loc;
        let function = build::define(b, RESUME, FuncType(ty), |b, handle| {
            intr::CoroResume::build(b, handle[0]);
            llvm::Return::build(b, None);
        });
        b.inside(function, |b| {
            let root = b.root();
            b.set_attr(ctx, root, "sym_visibility", Some(ctx.string("private")));
        });
    });
    let pointer = pointer_to(cv, ty)?;
    Ok(llvm::AddressOf::emit(cv, pointer, name))
}

/// The types that stand for what an async value of this type carries, and the one type that they are stored as.
fn stored_type(cv: &mut ToLlvm<'_, '_>, op: Op, ty: Type) -> Converted<(Types, Type)> {
    let (ctx, carried) = (cv.ctx, payload(cv.ctx, ty).unwrap_or(ty));
    let Ok(parts) = cv.expand_type(carried).map(Types::from_slice) else {
        return Err(cv.error(op, format!("needs to store '{}', which has no LLVM form", carried.display(ctx))).into());
    };
    let stored = if let [only] = parts[..] { only } else { StructType::literal(ctx, &parts) };
    Ok((parts, stored))
}

fn convert_create(cv: &mut ToLlvm<'_, '_>, op: runtime::Create) -> Converted {
    let (ty, handle) = (cv.type_of(op.result(cv)), handle_type(cv)?);
    let created = if payload(cv.ctx, ty).is_some() {
        let (_, stored) = stored_type(cv, op.0, ty)?;
        let pointer = pointer_to(cv, stored)?;
        let first = null(cv, pointer);
        let (ctx, second) = (cv.ctx, llvm::Gep::build(cv, pointer, first, &[], &[1]));
        let untyped = Some(stored).filter(|_| pointer == cv.types.pointer);
        second.set_elem_type(ctx, cv, untyped);
        let second = second.res(cv);
        let size = llvm::PtrToInt::emit(cv, Type::I64, second);
        call_api(cv, "CreateValue", &[handle], &[size])
    } else {
        call_api(cv, "CreateToken", &[handle], &[])
    };
    cv.replace(op, &created);
    Ok(())
}

fn convert_create_group(cv: &mut ToLlvm<'_, '_>, op: runtime::CreateGroup) -> Converted {
    let (size, handle) = (op.size(cv), handle_type(cv)?);
    let size = if cv.types.index == Type::I64 { cv.value(size)? } else { arith::IndexCast::emit(cv, Type::I64, size) };
    let group = call_api(cv, "CreateGroup", &[handle], &[size]);
    cv.replace(op, &group);
    Ok(())
}

fn convert_add_to_group(cv: &mut ToLlvm<'_, '_>, op: runtime::AddToGroup) -> Converted {
    let operands = cv.converted_operands(op)?;
    let rank = call_api(cv, "AddTokenToGroup", &[Type::I64], &operands)[0];
    let rank = if cv.types.index == Type::I64 { rank } else { arith::IndexCast::emit(cv, Type::INDEX, rank) };
    cv.replace(op, &[rank]);
    Ok(())
}

/// The address of what a value carries, and its alignment if that is less than its type's.
fn storage(cv: &mut ToLlvm<'_, '_>, value: Value, stored: Type) -> Converted<(Value, Option<i64>)> {
    let (value, handle, pointer) = (cv.value(value)?, handle_type(cv)?, pointer_to(cv, stored)?);
    let address = call_api(cv, "GetValueStorage", &[handle], &[value])[0];
    let address = if handle == cv.types.pointer { address } else { llvm::Bitcast::emit(cv, pointer, address) };
    let is_lower = STORAGE_ALIGNMENT < cv.types.layout.abi_alignment(cv.ctx, stored);
    Ok((address, is_lower.then_some(STORAGE_ALIGNMENT as i64)))
}

fn convert_store(cv: &mut ToLlvm<'_, '_>, op: runtime::Store) -> Converted {
    let (ctx, value, ty) = (cv.ctx, op.value(cv), cv.type_of(op.value(cv)));
    let (_, stored) = stored_type(cv, op.0, cv.type_of(op.storage(cv)))?;
    let packed = match cv.expand(value)?[..] {
        // Its descriptor lies on a stack that will be gone.
        [only] if matches!(ty.kind(ctx), TypeKind::UnrankedMemRef { .. }) => {
            UnrankedDescriptor(only).copy_to_heap(cv, ty).0
        }
        [only] => only,
        ref parts => build::pack(cv, parts),
    };
    let (address, alignment) = storage(cv, op.storage(cv), stored)?;
    llvm::Store::build(cv, packed, address).set_alignment(ctx, cv, alignment);
    cv.erase(op);
    Ok(())
}

fn convert_load(cv: &mut ToLlvm<'_, '_>, op: runtime::Load) -> Converted {
    let (ctx, (types, stored)) = (cv.ctx, stored_type(cv, op.0, cv.type_of(op.storage(cv)))?);
    let (address, alignment) = storage(cv, op.storage(cv), stored)?;
    let load = llvm::Load::build(cv, stored, address);
    load.set_alignment(ctx, cv, alignment);
    let packed = load.res(cv);
    let part = |index| if types.len() == 1 { packed } else { build::extract_value(cv, packed, &[index]) };
    let parts: Values = (0..types.len() as i64).map(part).collect();
    cv.replace_expanded(op, [&parts[..]].into_iter());
    Ok(())
}

fn add_coroutine_conversions(all: &mut LlvmConversions) {
    all.add(|cv, op: coro::Id| {
        let (token, handle) = (llvm::TokenType::get(cv.ctx), handle_type(cv)?);
        let (alignment, none) = (build::int(cv, Type::I32, 0), null(cv, handle));
        let id = intr::CoroId::emit(cv, token, alignment, none, none, none);
        cv.replace(op, &[id]);
        Ok(())
    });
    all.add(convert_begin);
    all.add(|cv, op: coro::Free| {
        let (operands, handle) = (cv.converted_operands(op)?, handle_type(cv)?);
        let memory = intr::CoroFree::emit(cv, handle, operands[0], operands[1]);
        call_external(cv, "free", None, &[memory]);
        cv.erase(op);
        Ok(())
    });
    all.add(|cv, op: coro::End| {
        let (handle, token) = (cv.value(op.handle(cv))?, llvm::TokenType::get(cv.ctx));
        let (unwinds, results) = (build::int(cv, Type::I1, 0), llvm::NoneToken::emit(cv, token));
        intr::CoroEnd::build(cv, Type::I1, handle, unwinds, results);
        cv.erase(op);
        Ok(())
    });
    all.add(|cv, op: coro::Save| {
        let (handle, token) = (cv.value(op.handle(cv))?, llvm::TokenType::get(cv.ctx));
        let saved = intr::CoroSave::emit(cv, token, handle);
        cv.replace(op, &[saved]);
        Ok(())
    });
    all.add(|cv, op: coro::Suspend| {
        let (saved, is_final) = (cv.value(op.saved(cv))?, build::int(cv, Type::I1, 0));
        let outcome = intr::CoroSuspend::emit(cv, Type::I8, saved, is_final);
        let outcome = llvm::SExt::emit(cv, Type::I32, outcome);
        let cases =
            [(0, op.resume(cv)), (1, op.cleanup(cv))].map(|(case, to)| (cv.ctx.int(Type::I32, case), to, &[][..]));
        let suspended = op.suspend(cv);
        build::switch(cv, outcome, (suspended, &[]), &cases);
        cv.erase(op);
        Ok(())
    });
}

fn convert_begin(cv: &mut ToLlvm<'_, '_>, op: coro::Begin) -> Converted {
    let (id, handle) = (cv.value(op.id(cv))?, handle_type(cv)?);
    let (size, alignment) = (intr::CoroSize::emit(cv, Type::I64), intr::CoroAlign::emit(cv, Type::I64));
    // `aligned_alloc` needs a multiple of the alignment.
    let (padded, one) = (llvm::Add::emit(cv, size, alignment), build::int(cv, Type::I64, 1));
    let (padded, zero) = (llvm::Sub::emit(cv, padded, one), build::int(cv, Type::I64, 0));
    let mask = llvm::Sub::emit(cv, zero, alignment);
    let size = llvm::And::emit(cv, padded, mask);
    let memory = call_external(cv, "aligned_alloc", Some(handle), &[alignment, size]);
    let memory = cv.result(memory.0, 0);
    let begun = intr::CoroBegin::emit(cv, handle, id, memory);
    cv.replace(op, &[begun]);
    Ok(())
}

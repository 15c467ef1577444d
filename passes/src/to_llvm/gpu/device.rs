//! What runs in a kernel.

use terrace_dialect_llvm::nvvm::{self, MemorySpace, ShuffleKind};
use terrace_dialect_llvm::{self as llvm, ArrayType, ConstantRange, Linkage, PointerType, build};
use terrace_dialects::gpu::{self, AddressSpace, AddressSpaceAttr, Dimension, ShuffleMode};
use terrace_dialects::{func, memref};
use terrace_ir::decl::OpType;
use terrace_ir::decl::values::AttrValue;
use terrace_ir::{Attr, Builder, InsertPoint, Op, OpState, Type, Value, function, symbol_name};

use crate::lower::arithmetic::Def;
use crate::to_llvm::strings::string_address;
use crate::to_llvm::{Descriptor, LlvmConversions, ToLlvm, call_external};
use crate::{Converted, Failure, Values};

/// The alignment of shared memory: the most that a vector access, `cp.async` or `ldmatrix` needs.
const SHARED_ALIGNMENT: i64 = 16;

const WARP_SIZE: i64 = 32;

/// Three special registers, the attribute that may bound them, and whether they are sizes or coordinates.
struct Registers([Def; 3], &'static str, bool);

const THREAD_ID: Registers =
    Registers([nvvm::ThreadIdX::def, nvvm::ThreadIdY::def, nvvm::ThreadIdZ::def], "known_block_size", false);
const BLOCK_DIM: Registers =
    Registers([nvvm::BlockDimX::def, nvvm::BlockDimY::def, nvvm::BlockDimZ::def], "known_block_size", true);
const BLOCK_ID: Registers =
    Registers([nvvm::BlockIdX::def, nvvm::BlockIdY::def, nvvm::BlockIdZ::def], "known_grid_size", false);
const GRID_DIM: Registers =
    Registers([nvvm::GridDimX::def, nvvm::GridDimY::def, nvvm::GridDimZ::def], "known_grid_size", true);

pub(super) fn add_conversions(conversions: &mut LlvmConversions) {
    let coordinates: [(Def, _); 4] = [
        (gpu::ThreadId::def, &THREAD_ID),
        (gpu::BlockDim::def, &BLOCK_DIM),
        (gpu::BlockId::def, &BLOCK_ID),
        (gpu::GridDim::def, &GRID_DIM),
    ];
    for (def, registers) in coordinates {
        conversions.add_for(def(), move |cv, op| {
            let (ctx, op) = (cv.ctx, gpu::ThreadId(op));
            let value = coordinate(cv, registers, op.dimension(ctx, cv), op.upper_bound(ctx, cv));
            cv.replace(op, &[value]);
            Ok(())
        });
    }
    conversions.add(|cv, op: gpu::GlobalId| {
        let dimension = op.dimension(cv.ctx, cv);
        let [block, size, thread] = [&BLOCK_ID, &BLOCK_DIM, &THREAD_ID].map(|it| coordinate(cv, it, dimension, None));
        let first = llvm::Mul::emit(cv, block, size);
        let value = llvm::Add::emit(cv, first, thread);
        cv.replace(op, &[value]);
        Ok(())
    });
    conversions.add(|cv, op: gpu::LaneId| {
        let value = read(cv, nvvm::LaneId::def, Some([0, op.upper_bound(cv.ctx, cv).unwrap_or(WARP_SIZE)]));
        cv.replace(op, &[value]);
        Ok(())
    });
    conversions.add(|cv, op: gpu::Barrier| {
        let state = nvvm::Barrier0::state(cv);
        cv.replace_with(op, state);
        Ok(())
    });
    conversions.add(|cv, op: gpu::Return| {
        let state = func::Return::state(cv, op.operands(cv));
        cv.replace_with(op, state);
        Ok(())
    });
    conversions.add(convert_func);
    conversions.add(shuffle);
    conversions.add(dynamic_shared_memory);
    conversions.add(printf);
}

/// An integer in another width.
pub(super) fn resize(b: &mut Builder<'_>, value: Value, ty: Type, is_signed: bool) -> Value {
    match ty.int_width(b.ctx).cmp(&b.type_of(value).int_width(b.ctx)) {
        std::cmp::Ordering::Less => llvm::Trunc::emit(b, ty, value),
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Greater if is_signed => llvm::SExt::emit(b, ty, value),
        std::cmp::Ordering::Greater => llvm::ZExt::emit(b, ty, value),
    }
}

/// A special register as an index.
fn read(cv: &mut ToLlvm<'_, '_>, register: Def, range: Option<[i64; 2]>) -> Value {
    let (ctx, index, mut state) = (cv.ctx, cv.types.index, OpState::new(register(), cv.loc));
    state.result_types.push(Type::I32);
    if let Some(range) = range.filter(|&[lower, upper]| 0 <= lower && lower < upper && upper <= i32::MAX.into()) {
        let [lower, upper] = range.map(|end| ctx.int(Type::I32, end));
        state.set_attr(ctx, "range", ConstantRange::get(ctx, lower, upper));
    }
    let op = cv.create(state);
    let value = cv.result(op, 0);
    resize(cv, value, index, true)
}

fn coordinate(cv: &mut ToLlvm<'_, '_>, registers: &Registers, dimension: Dimension, bound: Option<i64>) -> Value {
    let (ctx, &Registers(defs, attr, is_size)) = (cv.ctx, registers);
    let sizes = cv.attr(ctx, cv.root(), &format!("gpu.{attr}")).and_then(|sizes| sizes.as_dense_array(ctx, Type::I32));
    let bound = bound.or(sizes.map(|sizes| sizes[dimension as usize]));
    read(cv, defs[dimension as usize], bound.map(|bound| [is_size.into(), bound.saturating_add(is_size.into())]))
}

/// Gives the function its own buffers, and makes it a `func.func`, which is converted in turn.
fn convert_func(cv: &mut ToLlvm<'_, '_>, op: gpu::Func) -> Converted {
    let (ctx, name) = (cv.ctx, symbol_name(cv.ctx, cv, op.0).ok_or(Failure::NoMatch)?);
    let entry = cv.entry_block(op.body(cv)).ok_or(Failure::NoMatch)?;
    let [shared, private] = op.attributions(ctx, cv).map(Values::from_slice);
    cv.move_to_start(entry);
    for (buffers, attrs, is_shared) in
        [(shared, "workgroup_attrib_attrs", true), (private, "private_attrib_attrs", false)]
    {
        for (index, buffer) in buffers.into_iter().enumerate() {
            let attrs = function::dictionary_at(ctx, cv, op.0, attrs, index);
            let alignment = attrs.and_then(|attrs| attrs.entry(ctx, "llvm.align")?.as_i64(ctx));
            if let Some(bytes) = alignment.filter(|&bytes| bytes <= 0 || bytes.count_ones() != 1) {
                return Err(cv.error(op, format!("needs 'llvm.align' to be a power of two, not {bytes}")).into());
            }
            let global = is_shared.then(|| format!("__wg_{}_{index}", name.as_str(ctx)));
            let own = own_buffer(cv, buffer, global.as_deref(), alignment)?;
            cv.replace_all_uses(buffer, own);
        }
    }
    for index in (op.signature(ctx, cv).0.len()..cv.arguments(entry).len()).rev() {
        cv.erase_argument(entry, index);
    }

    let mut state = func::Func::state(cv, name, op.function_type(ctx, cv));
    state.loc = cv.loc(op);
    let own = cv.discardable_entries(ctx, op.0).iter().map(|&(name, value)| (name.as_str(ctx), value));
    own.filter(|&(name, _)| name != gpu::WORKGROUP_COUNT).for_each(|(name, value)| state.set_attr(ctx, name, value));
    let renamed = [
        ("arg_attrs", "arg_attrs"),
        ("res_attrs", "res_attrs"),
        ("known_block_size", "gpu.known_block_size"),
        ("known_grid_size", "gpu.known_grid_size"),
        ("known_cluster_size", "gpu.known_cluster_size"),
    ];
    let of_kernel =
        [(gpu::KERNEL, nvvm::KERNEL), ("known_block_size", "nvvm.maxntid"), ("known_cluster_size", "nvvm.cluster_dim")];
    let is_kernel = cv.attr(ctx, op.0, gpu::KERNEL).is_some();
    for (old, new) in renamed.into_iter().chain(of_kernel.into_iter().filter(|_| is_kernel)) {
        cv.attr(ctx, op.0, old).into_iter().for_each(|value| state.set_attr(ctx, new, value));
    }
    cv.morph(op.0, &state);
    Ok(())
}

/// What stands for a workgroup buffer, which is a global with a name like this, or for a private one.
fn own_buffer(
    cv: &mut ToLlvm<'_, '_>,
    buffer: Value,
    global: Option<&str>,
    alignment: Option<i64>,
) -> Converted<Value> {
    let (ctx, ty, loc) = (cv.ctx, cv.type_of(buffer), cv.value_loc(buffer));
    let is_plain = |memref: &&terrace_ir::MemRefType| memref.layout.is_none() && ty.element_count(ctx).is_some();
    let Some(memref) = ty.as_memref(ctx).filter(is_plain) else {
        let problem = format!("a kernel's own buffer needs a static shape and no layout, unlike '{}'", ty.display(ctx));
        return Err(terrace_ir::Diagnostic::error(loc, problem).into());
    };
    let space = global.map(|_| AddressSpaceAttr::encode(ctx, AddressSpace::Workgroup));
    let mut stored = ctx.memref_type(&memref.shape, memref.element, None, space);
    if cv.types.element_pointer(ctx, stored) == cv.types.element_pointer(ctx, ty) {
        stored = ty;
    }
    let value = match global {
        Some(stem) => {
            let name = cv.cx.define_unique(stem, |b, name| {
                b.loc = loc;
                let global = memref::Global::build(b, name, stored);
                global.set_sym_visibility(ctx, b, Some(ctx.name("private")));
                global.set_initial_value(ctx, b, Some(Attr::UNIT));
                global.set_alignment(ctx, b, alignment.or(Some(SHARED_ALIGNMENT)));
            });
            memref::GetGlobal::emit(cv, stored, name)
        }
        None => {
            let slot = memref::Alloca::build(cv, stored, &[], &[]);
            slot.set_alignment(ctx, cv, alignment);
            slot.memref(cv)
        }
    };
    Ok(if stored == ty { value } else { memref::MemorySpaceCast::emit(cv, ty, value) })
}

fn shuffle(cv: &mut ToLlvm<'_, '_>, op: gpu::Shuffle) -> Converted {
    let (ctx, operands) = (cv.ctx, cv.converted_operands(op)?);
    let (value, offset, width, ty) = (operands[0], operands[1], operands[2], cv.type_of(operands[0]));
    let [one, all, lanes] = [1, -1, WARP_SIZE].map(|number| build::int(cv, Type::I32, number));
    let idle = llvm::Sub::emit(cv, lanes, width);
    let mask = llvm::LShr::emit(cv, all, idle);
    // The clamp is the last lane that may be read, or going up the first.
    let (kind, clamp) = match op.mode(ctx, cv) {
        ShuffleMode::Up => (ShuffleKind::Up, build::int(cv, Type::I32, 0)),
        ShuffleMode::Down => (ShuffleKind::Down, llvm::Sub::emit(cv, width, one)),
        ShuffleMode::Xor => (ShuffleKind::Butterfly, llvm::Sub::emit(cv, width, one)),
        ShuffleMode::Index => (ShuffleKind::Index, llvm::Sub::emit(cv, width, one)),
    };
    let (wants_valid, mut valid) = (cv.has_uses(op.valid(cv)), None);
    let mut exchange = |b: &mut Builder<'_>, word: Value| {
        let ty = b.type_of(word);
        if !wants_valid || valid.is_some() {
            return nvvm::Shuffle::emit(b, ty, mask, word, offset, clamp, kind);
        }
        let both =
            nvvm::Shuffle::build(b, llvm::StructType::literal(ctx, &[ty, Type::I1]), mask, word, offset, clamp, kind);
        both.set_return_value_and_is_valid(ctx, b, true);
        let both = both.res(b);
        let word = build::extract_value(b, both, &[0]);
        valid = Some(build::extract_value(b, both, &[1]));
        word
    };
    let result =
        if ty == Type::I32 || ty == Type::F32 { exchange(cv, value) } else { by_words(cv, value, &mut exchange) };
    let valid = valid.unwrap_or_else(|| llvm::Poison::emit(cv, Type::I1));
    cv.replace(op, &[result, valid]);
    Ok(())
}

/// Puts each 32 bits of a number or a vector through `map`.
fn by_words(b: &mut Builder<'_>, value: Value, map: &mut dyn FnMut(&mut Builder<'_>, Value) -> Value) -> Value {
    let (ctx, ty) = (b.ctx, b.type_of(value));
    let bits = ty.element_or_self(ctx).scalar_width(ctx).unwrap_or(0) * ty.element_count(ctx).unwrap_or(1) as u32;
    let recast =
        |b: &mut Builder<'_>, ty, value| if b.type_of(value) == ty { value } else { llvm::Bitcast::emit(b, ty, value) };
    let (exact, count) = (ctx.int_type(bits), bits.div_ceil(32).max(1));
    let whole = recast(b, exact, value);
    let whole = resize(b, whole, ctx.int_type(32 * count), false);
    let mut words = recast(b, ctx.vector_type(&[count.into()], Type::I32), whole);
    for index in 0..count {
        let index = build::int(b, Type::I32, index.into());
        let word = llvm::ExtractElement::emit(b, words, index);
        let word = map(b, word);
        words = llvm::InsertElement::emit(b, words, word, index);
    }
    let whole = recast(b, ctx.int_type(32 * count), words);
    let whole = resize(b, whole, exact, false);
    recast(b, ty, whole)
}

/// PTX puts an external array of shared memory after all that has a known size.
fn dynamic_shared_memory(cv: &mut ToLlvm<'_, '_>, op: gpu::DynamicSharedMemory) -> Converted {
    let (ctx, index, ty) = (cv.ctx, cv.types.index, cv.converted_type_of(op.memref(cv))?);
    let name = ctx.name("__dynamic_shmem__0");
    cv.cx.declare(name, |b| {
        let global = llvm::Global::build(b, name, Linkage::External, ArrayType::get(ctx, 0, Type::I8));
        global.set_addr_space(ctx, b, MemorySpace::Shared as i64);
        global.set_alignment(ctx, b, Some(SHARED_ALIGNMENT));
    });
    let start = llvm::AddressOf::emit(cv, PointerType::in_space(ctx, MemorySpace::Shared as u32), name);
    let size = size_of_dynamic_shared_memory(cv);
    let (size, [zero, one]) = (resize(cv, size, index, false), [0, 1].map(|number| build::index(cv, index, number)));
    let descriptor = Descriptor::pack(cv, ty, &[start, start, zero, size, one]);
    cv.replace(op, &[descriptor.0]);
    Ok(())
}

/// Assembly, since only the newest LLVM has an intrinsic for this register.
fn size_of_dynamic_shared_memory(b: &mut Builder<'_>) -> Value {
    let (ctx, mut state) = (b.ctx, OpState::new(llvm::InlineAsm::def(), b.loc));
    state.result_types.push(Type::I32);
    state.set_attr(ctx, "asm_string", ctx.string("mov.u32 $0, %dynamic_smem_size;"));
    state.set_attr(ctx, "constraints", ctx.string("=r"));
    let op: Op = b.create(state);
    b.result(op, 0)
}

/// The driver's `vprintf` takes the arguments in a struct, promoted as C does.
fn printf(cv: &mut ToLlvm<'_, '_>, op: gpu::Printf) -> Converted {
    let (ctx, pointer, mut promoted) = (cv.ctx, cv.types.pointer, Vec::new());
    for argument in Values::from_slice(op.args(cv)) {
        let (ty, value) = (cv.type_of(argument), cv.value(argument)?);
        promoted.push(match (ty.is_float(ctx), ty.scalar_width(ctx).unwrap_or(64)) {
            (true, 16..64) => llvm::FPExt::emit(cv, Type::F64, value),
            (_, 64) => value,
            (false, width @ ..64) => {
                resize(cv, value, if width > 32 { Type::I64 } else { Type::I32 }, width > 1 && !ty.is_unsigned_int(ctx))
            }
            _ => return Err(cv.error(op, format!("has no conversion for '{}'", ty.display(ctx))).into()),
        });
    }
    let format = string_address(cv, "printfFormat", op.format(ctx, cv).as_bytes(ctx));
    let arguments = if promoted.is_empty() {
        llvm::Zero::emit(cv, pointer)
    } else {
        let packed = build::pack(cv, &promoted);
        let (ty, entry) = (cv.type_of(packed), cv.entry_block(cv.regions(cv.root())[0]).ok_or(Failure::NoMatch)?);
        let start = InsertPoint::start(cv, entry);
        let slot = cv.at(start, |b| {
            let one = build::int(b, Type::I64, 1);
            build::alloca(b, pointer, ty, one, None)
        });
        llvm::Store::build(cv, packed, slot);
        slot
    };
    call_external(cv, "vprintf", Some(Type::I32), &[format, arguments]);
    cv.erase(op);
    Ok(())
}

//! Buffers on the heap, on the stack and in globals.

use terrace_dialect_llvm::{
    self as llvm, ArrayType, GepFlags, GepIndex, IntPredicate, Linkage, PointerType, build, intr,
};
use terrace_dialects::memref::{self, layout};
use terrace_dialects::mixed::{self, count_dynamic};
use terrace_dialects::reassociation;
use terrace_ir::affine::{AffineExpr, AffineOp};
use terrace_ir::{Attr, AttrKind, DYNAMIC, Dims, InsertPoint, Op, Strided, Type, Value};

use super::blocks::{may_branch, split_before};
use super::{AnyDescriptor, Parts, byte_size, constant, extent_value, in_space, load_pointer, parts_of};
use crate::to_llvm::{Descriptor, LlvmConversions, ToLlvm, call_external, call_free, call_malloc};
use crate::{Converted, Failure, Values};

/// What `malloc` gives anyway, and the least that `aligned_alloc` is asked for.
const MALLOC_ALIGNMENT: u64 = 16;

/// The allocated pointer of a global: freeing it faults at an address that is easy to recognise.
pub(crate) const NOT_ALLOCATED: i64 = 0xdead_beef;

pub(super) fn add(conversions: &mut LlvmConversions) {
    conversions.add(alloc);
    conversions.add(alloca);
    conversions.add(dealloc);
    conversions.add(alloca_scope);
    conversions.add(global);
    conversions.add(get_global);
}

/// The numbers in the descriptor of a new buffer.
struct Extents {
    /// None is 0.
    offset: Option<Value>,
    sizes: Values,
    strides: Values,
    /// How many elements the buffer must have room for.
    count: Value,
}

impl Extents {
    fn row_major(cv: &mut ToLlvm<'_, '_>, shape: &[i64], dynamic_sizes: &[Value]) -> Converted<Self> {
        let static_sizes: Dims = shape.iter().copied().filter(|&size| size != DYNAMIC).collect();
        if reassociation::product(&static_sizes) == DYNAMIC {
            // No index can count its elements.
            return Err(Failure::NoMatch);
        }
        let sizes = mixed::merge(shape, dynamic_sizes).into_iter().map(|size| extent_value(cv, size));
        let sizes = sizes.collect::<Converted<Values>>()?;
        let (mut known, mut count) = (1, constant(cv, 1));
        let mut strides = Values::from_elem(count, shape.len());
        for dim in (0..shape.len()).rev() {
            strides[dim] = count;
            let inner = known;
            known = reassociation::product(&[inner, shape[dim]]);
            count = match (inner, known) {
                (1, _) => sizes[dim],
                (_, DYNAMIC) => llvm::Mul::emit(cv, count, sizes[dim]),
                _ => constant(cv, known),
            };
        }
        Ok(Self { offset: None, sizes, strides, count })
    }

    /// Those of an op whose operands from `first_group` are dynamic sizes and then symbols.
    fn allocated_by(cv: &mut ToLlvm<'_, '_>, op: Op, first_group: usize, parts: Parts<'_>) -> Converted<Self> {
        let dynamic_sizes = Values::from_slice(cv.operand_group(op, first_group));
        if layout::is_identity(cv.ctx, parts.memref) {
            return Self::row_major(cv, &parts.memref.shape, &dynamic_sizes);
        }
        let terms = layout_terms(cv, parts).ok_or(Failure::NoMatch)?;
        let symbols = cv.values_of(|body| body.operand_group(op, first_group + 1))?;
        let mut strides: Values = terms.iter().map(|term| evaluate(cv, term, &symbols)).collect();
        let (offset, mut sizes) = (strides.remove(0), Values::new());
        let (zero, one) = (constant(cv, 0), constant(cv, 1));
        // One more than the highest position that an index can reach.
        let mut count = llvm::Add::emit(cv, offset, one);
        for (size, &stride) in mixed::merge(&parts.memref.shape, &dynamic_sizes).into_iter().zip(&strides) {
            let size = extent_value(cv, size)?;
            let last = llvm::Sub::emit(cv, size, one);
            let reach = llvm::Mul::emit(cv, last, stride);
            let is_forward = llvm::ICmp::emit(cv, reach, zero, IntPredicate::Sgt);
            let reach = llvm::Select::emit(cv, is_forward, reach, zero);
            count = llvm::Add::emit(cv, count, reach);
            sizes.push(size);
        }
        Ok(Self { offset: Some(offset), sizes, strides, count })
    }

    /// Replaces the op by the descriptor of the buffer.
    fn finish(self, cv: &mut ToLlvm<'_, '_>, op: Op, parts: Parts<'_>, pointers: [Value; 2]) -> Converted {
        let descriptor = self.describe(cv, parts, pointers);
        cv.replace(op, &[descriptor.0]);
        Ok(())
    }

    fn describe(self, cv: &mut ToLlvm<'_, '_>, parts: Parts<'_>, pointers: [Value; 2]) -> Descriptor {
        let mut descriptor = Descriptor::at(cv, parts.descriptor, pointers);
        let offset = self.offset.unwrap_or_else(|| constant(cv, 0));
        descriptor.set_offset(cv, offset);
        self.sizes.iter().enumerate().for_each(|(dim, &size)| descriptor.set_size(cv, dim, size));
        self.strides.iter().enumerate().for_each(|(dim, &stride)| descriptor.set_stride(cv, dim, stride));
        descriptor
    }
}

/// The offset and then the strides of a strided layout, in terms of its symbols. None for a map of several results,
/// which does not say how large a buffer is.
fn layout_terms(cv: &ToLlvm<'_, '_>, parts: Parts<'_>) -> Option<Vec<AffineExpr>> {
    match parts.memref.layout?.kind(cv.ctx) {
        AttrKind::Strided(strided) => {
            let numbers: Vec<i64> = [strided.offset].into_iter().chain(strided.strides.iter().copied()).collect();
            let symbol = |index| AffineExpr::Symbol(count_dynamic(&numbers[..index]) as u32);
            Some(
                (0..numbers.len())
                    .map(|at| if numbers[at] == DYNAMIC { symbol(at) } else { numbers[at].into() })
                    .collect(),
            )
        }
        AttrKind::AffineMap(map) if map.results.len() == 1 => {
            let position = |unit: Option<u32>| {
                let point: Vec<AffineExpr> = (0..map.dims).map(|dim| i64::from(Some(dim) == unit).into()).collect();
                map.results[0].substitute(&point, &[])
            };
            let strides = (0..map.dims).map(|dim| (position(Some(dim)) - position(None)).simplified());
            Some([position(None)].into_iter().chain(strides).collect::<Vec<_>>())
                .filter(|terms| terms.iter().all(is_polynomial))
        }
        _ => None,
    }
}

fn is_polynomial(expr: &AffineExpr) -> bool {
    expr.as_binary().is_none_or(|(op, lhs, rhs)| {
        matches!(op, AffineOp::Add | AffineOp::Mul) && is_polynomial(lhs) && is_polynomial(rhs)
    })
}

/// Builds a polynomial in the symbols.
fn evaluate(cv: &mut ToLlvm<'_, '_>, expr: &AffineExpr, symbols: &[Value]) -> Value {
    match (expr, expr.as_binary()) {
        (&AffineExpr::Symbol(index), _) => symbols[index as usize],
        (_, None) => constant(cv, expr.as_constant().unwrap_or(0)),
        (_, Some((op, lhs, rhs))) => {
            let (lhs, rhs) = (evaluate(cv, lhs, symbols), evaluate(cv, rhs, symbols));
            if op == AffineOp::Add { llvm::Add::emit(cv, lhs, rhs) } else { llvm::Mul::emit(cv, lhs, rhs) }
        }
    }
}

pub(crate) fn round_up(cv: &mut ToLlvm<'_, '_>, value: Value, multiple: Value) -> Value {
    let one = constant(cv, 1);
    let slack = llvm::Sub::emit(cv, multiple, one);
    let raised = llvm::Add::emit(cv, value, slack);
    let excess = llvm::URem::emit(cv, raised, multiple);
    llvm::Sub::emit(cv, raised, excess)
}

fn alloc(cv: &mut ToLlvm<'_, '_>, op: memref::Alloc) -> Converted {
    let (parts, alignment) = (parts_of(cv, op.memref(cv))?, op.alignment(cv.ctx, cv));
    let extents = Extents::allocated_by(cv, op.0, 0, parts)?;
    let bytes = byte_size(cv, parts.element, GepIndex::Value(extents.count));
    let allocate = if cv.types.options.aligned_alloc { with_aligned_alloc } else { with_malloc };
    let pointers = allocate(cv, parts, bytes, alignment);
    extents.finish(cv, op.0, parts, pointers)
}

/// The descriptor for the first result of another dialect's op, whose operands from `first_group` are those of a
/// `memref.alloc`. `allocate` gives an aligned address for a number of bytes.
pub(in crate::to_llvm) fn allocate_with(
    cv: &mut ToLlvm<'_, '_>,
    op: Op,
    first_group: usize,
    allocate: &dyn Fn(&mut ToLlvm<'_, '_>, Value) -> Value,
) -> Converted<Descriptor> {
    let parts = parts_of(cv, cv.result(op, 0))?;
    let extents = Extents::allocated_by(cv, op, first_group, parts)?;
    let bytes = byte_size(cv, parts.element, GepIndex::Value(extents.count));
    let address = allocate(cv, bytes);
    let address = in_space(cv, parts.pointer, address);
    Ok(extents.describe(cv, parts, [address; 2]))
}

/// Aligns by asking for more, and skipping the start. Elements that are not plain numbers are aligned to their size.
fn with_malloc(cv: &mut ToLlvm<'_, '_>, parts: Parts<'_>, bytes: Value, alignment: Option<i64>) -> [Value; 2] {
    let (ctx, element, index) = (cv.ctx, parts.memref.element, cv.types.index);
    let is_number = element == Type::INDEX || element.is_signless_int(ctx) || element.is_float(ctx);
    let natural = cv.types.layout.abi_alignment(ctx, parts.element) as i64;
    let alignment = match alignment {
        Some(alignment) => Some(constant(cv, if is_number { alignment } else { alignment.max(natural) })),
        None => (!is_number).then(|| byte_size(cv, parts.element, GepIndex::Constant(1))),
    };
    let bytes = alignment.map_or(bytes, |alignment| llvm::Add::emit(cv, bytes, alignment));
    let allocated = call_malloc(cv, bytes);
    let allocated = in_space(cv, parts.pointer, allocated);
    let aligned = alignment.map_or(allocated, |alignment| {
        let address = llvm::PtrToInt::emit(cv, index, allocated);
        let address = round_up(cv, address, alignment);
        llvm::IntToPtr::emit(cv, parts.pointer, address)
    });
    [allocated, aligned]
}

fn with_aligned_alloc(cv: &mut ToLlvm<'_, '_>, parts: Parts<'_>, bytes: Value, alignment: Option<i64>) -> [Value; 2] {
    let (types, element_size) = (cv.types, cv.types.layout.size(cv.ctx, parts.element));
    let alignment = alignment.map_or(element_size.next_power_of_two().max(MALLOC_ALIGNMENT), i64::unsigned_abs);
    // `aligned_alloc` takes only a multiple of the alignment.
    let static_sizes = parts.memref.shape.iter().filter(|&&size| size != DYNAMIC);
    let known_factor = static_sizes.fold(element_size, |factor, &size| factor.wrapping_mul(size as u64));
    let is_multiple = layout::is_identity(cv.ctx, parts.memref) && known_factor.is_multiple_of(alignment);
    let alignment = constant(cv, alignment as i64);
    let bytes = if is_multiple { bytes } else { round_up(cv, bytes, alignment) };
    let name = if types.options.generic_functions { "_mlir_memref_to_llvm_aligned_alloc" } else { "aligned_alloc" };
    let call = call_external(cv, name, Some(types.pointer), &[alignment, bytes]);
    [in_space(cv, parts.pointer, cv.result(call.0, 0)); 2]
}

fn alloca(cv: &mut ToLlvm<'_, '_>, op: memref::Alloca) -> Converted {
    let (parts, alignment) = (parts_of(cv, op.memref(cv))?, op.alignment(cv.ctx, cv));
    let extents = Extents::allocated_by(cv, op.0, 0, parts)?;
    let natural = cv.types.layout.abi_alignment(cv.ctx, parts.element) as i64;
    let pointer =
        build::alloca(cv, parts.pointer, parts.element, extents.count, alignment.map(|bytes| bytes.max(natural)));
    extents.finish(cv, op.0, parts, [pointer; 2])
}

pub(in crate::to_llvm) fn allocated_pointer(cv: &mut ToLlvm<'_, '_>, memref: Value) -> Converted<Value> {
    let allocated = match AnyDescriptor::of(cv, memref)? {
        AnyDescriptor::Ranked(descriptor) => descriptor.allocated(cv),
        AnyDescriptor::Unranked(descriptor, pointer) => {
            let ranked = descriptor.ranked(cv);
            load_pointer(cv, ranked, pointer, 0)
        }
    };
    Ok(in_space(cv, cv.types.pointer, allocated))
}

fn dealloc(cv: &mut ToLlvm<'_, '_>, op: memref::Dealloc) -> Converted {
    if cv.attr(cv.ctx, op.0, terrace_dialects::checked::QUARANTINE).is_some() {
        crate::to_llvm::checked::quarantine(cv, op.memref(cv))?;
    } else {
        let allocated = allocated_pointer(cv, op.memref(cv))?;
        call_free(cv, allocated);
    }
    cv.erase(op);
    Ok(())
}

fn alloca_scope(cv: &mut ToLlvm<'_, '_>, op: memref::AllocaScope) -> Converted {
    let (block, pointer) = (cv.single_block(op.body_region(cv)).ok_or(Failure::NoMatch)?, cv.types.pointer);
    let (end, outer) = cv.last_op(block).zip(cv.parent_region(op.0)).ok_or(Failure::NoMatch)?;
    let (mut results, mark) = (cv.converted_operands(end)?, intr::StackSave::emit(cv, pointer));
    cv.erase(end);
    cv.at(InsertPoint::End(block), |b| intr::StackRestore::build(b, mark));
    if may_branch(cv, op.0) {
        let (after, loc) = (split_before(cv, op.0), cv.loc);
        llvm::Br::build(cv, &[], block);
        cv.insert_block(block, outer, Some(after));
        cv.at(InsertPoint::End(block), |b| llvm::Br::build(b, &results, after));
        results = cv.types_of(&results).into_iter().map(|ty| cv.add_argument(after, ty, loc)).collect();
    } else {
        cv.inline_block(block, InsertPoint::Before(op.0), &[]);
    }
    cv.replace(op, &results);
    Ok(())
}

/// The nested arrays that hold a memref of static shape, and the pointer to them.
fn global_types(cv: &mut ToLlvm<'_, '_>, ty: Type) -> Converted<(Type, Type)> {
    let ctx = cv.ctx;
    let memref = ty.as_memref(ctx).filter(|memref| memref.strided(ctx) == Some(Strided::row_major(&memref.shape)));
    let (memref, pointer) = memref.zip(cv.types.element_pointer(ctx, ty)).ok_or(Failure::NoMatch)?;
    let element = cv.convert_type(memref.element)?;
    Ok((memref.shape.iter().rev().fold(element, |inner, &size| ArrayType::get(ctx, size as u64, inner)), pointer))
}

fn global(cv: &mut ToLlvm<'_, '_>, op: memref::Global) -> Converted {
    let (ctx, memref) = (cv.ctx, op.ty(cv.ctx, cv));
    let (ty, pointer) = global_types(cv, memref)?;
    let is_public = op.sym_visibility(ctx, cv).is_none_or(|visibility| visibility.as_str(ctx) == "public");
    let (name, is_constant, alignment) = (op.sym_name(ctx, cv), op.constant(ctx, cv), op.alignment(ctx, cv));
    let initial_value = op.initial_value(ctx, cv);
    let global = llvm::Global::build(cv, name, if is_public { Linkage::External } else { Linkage::Private }, ty);
    cv.inside(global, |b| {
        let global = llvm::Global(b.root());
        global.set_constant(ctx, b, is_constant);
        global.set_alignment(ctx, b, alignment);
        global.set_addr_space(ctx, b, PointerType(pointer).address_space(ctx).into());
        match initial_value {
            None => {}
            Some(Attr::UNIT) => b.with_new_block(global.initializer(b), &[], |b, _| {
                let undefined = llvm::Undef::emit(b, ty);
                llvm::Return::build(b, Some(undefined));
            }),
            Some(elements) => {
                let scalar =
                    elements.as_dense(ctx).filter(|_| memref.shape(ctx) == Some(&[])).map(|only| only.get(ctx, 0));
                global.set_value(ctx, b, scalar.or(Some(elements)));
            }
        }
    });
    cv.erase(op);
    Ok(())
}

fn get_global(cv: &mut ToLlvm<'_, '_>, op: memref::GetGlobal) -> Converted {
    let (name, result) = (op.name(cv.ctx, cv), op.result(cv));
    let (parts, (array, pointer)) = (parts_of(cv, result)?, global_types(cv, cv.type_of(result))?);
    let extents = Extents::row_major(cv, &parts.memref.shape, &[])?;
    let address = llvm::AddressOf::emit(cv, pointer, name);
    let first = build::gep(cv, array, address, &vec![GepIndex::Constant(0); parts.memref.rank() + 1], GepFlags::NONE);
    let marker = constant(cv, NOT_ALLOCATED);
    let allocated = llvm::IntToPtr::emit(cv, pointer, marker);
    extents.finish(cv, op.0, parts, [allocated, first])
}

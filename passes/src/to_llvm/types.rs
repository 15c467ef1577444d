//! The one converter of types to the LLVM dialect.

use std::cell::RefCell;

use terrace_dialect_llvm::nvvm::{MemorySpace, MemorySpaceAttr};
use terrace_dialect_llvm::{self as llvm, ArrayType, DataLayout, FuncType, PointerType, StructType};
use terrace_dialects::gpu;
use terrace_ir::{Context, DYNAMIC, MemRefType, Type, TypeKind, VectorType};

use crate::{Options, TypeConverter, Types};

/// Converts the types of another crate, and returns None for all others. It converts what is inside them through the
/// converter it is given.
pub type TypeRule = fn(&LlvmTypes, &Context, Type) -> Option<Types>;

/// The choices that MLIR's conversion passes have as options.
#[derive(Clone, Copy, Default, Debug)]
#[non_exhaustive]
pub struct LlvmOptions {
    /// `index-bitwidth`. None takes it from the data layout.
    pub index_bitwidth: Option<i64>,
    /// `use-bare-ptr-memref-call-conv`: a memref of static shape is passed as its aligned pointer alone.
    pub bare_pointers: bool,
    /// `use-aligned-alloc`.
    pub aligned_alloc: bool,
    /// `use-generic-functions`: allocate through `_mlir_memref_to_llvm_alloc` and its kin.
    pub generic_functions: bool,
    /// `reassociate-fp-reductions`.
    pub reassociate_reductions: bool,
    /// `use-vector-alignment`: a vector in memory is aligned as a whole, not just as its elements are.
    pub vector_alignment: bool,
}

impl LlvmOptions {
    pub(super) fn from_pass(options: &Options) -> Self {
        let flag = |name| options.has(name) && options.bool(name);
        Self {
            index_bitwidth: options
                .has("index-bitwidth")
                .then(|| options.int("index-bitwidth"))
                .filter(|&width| width != 0),
            bare_pointers: flag("use-bare-ptr-memref-call-conv") || flag("use-bare-pointers-for-host"),
            aligned_alloc: flag("use-aligned-alloc"),
            generic_functions: flag("use-generic-functions"),
            reassociate_reductions: flag("reassociate-fp-reductions"),
            vector_alignment: flag("use-vector-alignment"),
        }
    }
}

/// Says what each type becomes in the LLVM dialect.
pub struct LlvmTypes {
    /// The integer type that `index` becomes.
    pub index: Type,
    /// `!llvm.ptr`.
    pub pointer: Type,
    /// The module's sizes and alignments.
    pub layout: DataLayout,
    /// The choices of the pass that is running.
    pub options: LlvmOptions,
    rules: Vec<TypeRule>,
}

impl TypeConverter for LlvmTypes {
    fn convert(&self, ctx: &Context, ty: Type) -> Option<Types> {
        let by_rule = self.rules.iter().rev().find_map(|rule| rule(self, ctx, ty));
        by_rule.or_else(|| Some(Types::from_slice(&[self.builtin(ctx, ty)?])))
    }
}

impl LlvmTypes {
    /// A converter that asks the `rules` about types that are not built in.
    pub fn new(ctx: &Context, layout: DataLayout, options: LlvmOptions, rules: Vec<TypeRule>) -> Self {
        let index = ctx.int_type(options.index_bitwidth.map_or(layout.index_width(), |width| width as u32));
        Self { index, pointer: PointerType::opaque(ctx), layout, options, rules }
    }

    /// The converter for a nested module.
    pub(crate) fn inside(&self, ctx: &Context, module: &terrace_ir::Body) -> Self {
        Self::new(ctx, self.layout.inside(ctx, module), self.options, self.rules.clone())
    }

    /// The one type that stands for `ty`. None if it has no conversion, or one to several types.
    pub fn one(&self, ctx: &Context, ty: Type) -> Option<Type> {
        if let [only] = self.convert(ctx, ty)?[..] { Some(only) } else { None }
    }

    /// The types that stand for all of these, in order.
    pub fn all(&self, ctx: &Context, types: &[Type]) -> Option<Types> {
        types.iter().try_fold(Types::new(), |mut all, &ty| {
            all.extend(self.convert(ctx, ty)?);
            Some(all)
        })
    }

    fn builtin(&self, ctx: &Context, ty: Type) -> Option<Type> {
        Some(match ty.kind(ctx) {
            TypeKind::Index => self.index,
            &TypeKind::Int(width, _) => ctx.int_type(width),
            // LLVM has no floats of 8 bits or fewer; they travel as their bits.
            TypeKind::Float(kind) if kind.width() <= 8 => ctx.int_type(kind.width()),
            TypeKind::Float(_) => Some(ty).filter(|&ty| llvm::is_compatible_float(ctx, ty))?,
            &TypeKind::Complex(part) => StructType::literal(ctx, &[self.one(ctx, part)?; 2]),
            TypeKind::Function(function) => {
                self.signature(ctx, &function.inputs, &function.results, false).map(|_| self.pointer)?
            }
            TypeKind::Vector(vector) => self.vector(ctx, vector)?,
            TypeKind::MemRef(memref) => self.descriptor(ctx, ty, memref)?,
            &TypeKind::UnrankedMemRef { element, .. } => {
                self.one(ctx, element)?;
                StructType::literal(ctx, &[self.index, self.pointer])
            }
            _ if llvm::is_compatible(ctx, ty) => ty,
            _ if gpu::Token::cast(ctx, ty).is_some() => self.pointer,
            _ => self.container(ctx, ty)?,
        })
    }

    /// A type of the LLVM dialect that holds types of others.
    fn container(&self, ctx: &Context, ty: Type) -> Option<Type> {
        if let Some(array) = ArrayType::cast(ctx, ty) {
            Some(ArrayType::get(ctx, array.count(ctx), self.one(ctx, array.element(ctx))?))
        } else if let Some(pointer) = PointerType::cast(ctx, ty) {
            Some(PointerType::get(ctx, Some(self.one(ctx, pointer.element(ctx)?)?), pointer.address_space(ctx)))
        } else if let Some(function) = FuncType::cast(ctx, ty) {
            let (result, params) = (self.one(ctx, function.result(ctx))?, self.all(ctx, function.params(ctx))?);
            Some(FuncType::get(ctx, result, &params, function.is_variadic(ctx)))
        } else {
            self.record(ctx, StructType::cast(ctx, ty)?)
        }
    }

    /// An identified struct becomes another, `_Converted.name`, which must not exist yet with other fields.
    fn record(&self, ctx: &Context, record: StructType) -> Option<Type> {
        thread_local! {
            /// The identified structs whose fields are being converted; a recursive one meets itself there.
            static OPEN: RefCell<Vec<StructType>> = const { RefCell::new(Vec::new()) };
        }
        let (fields, packed) = (record.fields(ctx), record.is_packed(ctx));
        let Some(name) = record.name(ctx) else {
            return Some(StructType::get(ctx, None, Some(&self.all(ctx, fields)?), packed));
        };
        let converted =
            StructType::identified(ctx, ctx.name_from_bytes(&[b"_Converted.", name.as_bytes(ctx)].concat()));
        if OPEN.with_borrow(|open| open.contains(&record)) {
            return Some(converted.0);
        }
        OPEN.with_borrow_mut(|open| open.push(record));
        let fields = self.all(ctx, fields);
        OPEN.with_borrow_mut(Vec::pop);
        converted.set_body(ctx, &fields?, packed).then_some(converted.0)
    }

    /// Arrays of one-dimensional vectors.
    fn vector(&self, ctx: &Context, vector: &VectorType) -> Option<Type> {
        let (&length, outer) = vector.shape.split_last().unwrap_or((&1, &[]));
        if vector.scalable[..outer.len()].contains(&true) {
            return None;
        }
        let row = ctx.intern_type(TypeKind::Vector(VectorType {
            shape: [length][..].into(),
            scalable: [vector.is_scalable()][..].into(),
            element: self.one(ctx, vector.element)?,
        }));
        Some(outer.iter().rev().fold(row, |inner, &count| ArrayType::get(ctx, count as u64, inner)))
    }

    /// The type of a pointer to a memref's elements. None if its memory space has no number.
    pub fn element_pointer(&self, ctx: &Context, memref: Type) -> Option<Type> {
        let Some(space) = memref.memory_space(ctx) else { return Some(self.pointer) };
        // A thread's own buffers are on its stack, which generic pointers address.
        let named = gpu::AddressSpace::of(ctx, memref).map(|space| match space {
            gpu::AddressSpace::Global => MemorySpace::Global,
            gpu::AddressSpace::Workgroup => MemorySpace::Shared,
            gpu::AddressSpace::Private => MemorySpace::Generic,
        });
        let named = named.or_else(|| Some(MemorySpaceAttr::cast(ctx, space)?.value(ctx)));
        Some(PointerType::in_space(
            ctx,
            named.map(|space| space as u32).or_else(|| space.as_i64(ctx)?.try_into().ok())?,
        ))
    }

    fn descriptor(&self, ctx: &Context, ty: Type, memref: &MemRefType) -> Option<Type> {
        let ((_, _), pointer) =
            (memref.strided(ctx).zip(self.one(ctx, memref.element))?, self.element_pointer(ctx, ty)?);
        let mut fields = Types::from_slice(&[pointer, pointer, self.index]);
        if memref.rank() > 0 {
            fields.extend([ArrayType::get(ctx, memref.rank() as u64, self.index); 2]);
        }
        Some(StructType::literal(ctx, &fields))
    }

    /// The type of a memref that is passed as its aligned pointer alone. All else about it must be static.
    fn bare_pointer(&self, ctx: &Context, ty: Type) -> Option<Type> {
        let (memref, _) = ty.as_memref(ctx).zip(self.one(ctx, ty))?;
        let layout = memref.strided(ctx)?;
        let is_static = memref.shape.iter().chain(&layout.strides).chain([&layout.offset]).all(|&size| size != DYNAMIC);
        self.element_pointer(ctx, ty).filter(|_| is_static)
    }

    /// The parameters that one argument is passed as. A memref is the fields of its descriptor, or a `bare` pointer.
    pub fn parameters(&self, ctx: &Context, ty: Type, bare: bool) -> Option<Types> {
        if bare && ty.is_memref(ctx) {
            return Some(Types::from_slice(&[self.bare_pointer(ctx, ty)?]));
        }
        let converted = self.convert(ctx, ty)?;
        Some(match ty.kind(ctx) {
            TypeKind::MemRef(memref) => {
                let pointers = [self.element_pointer(ctx, ty)?; 2];
                pointers.into_iter().chain(std::iter::repeat_n(self.index, 1 + 2 * memref.rank())).collect()
            }
            TypeKind::UnrankedMemRef { .. } => Types::from_slice(&[self.index, self.pointer]),
            _ => converted,
        })
    }

    /// The values that results are returned as, before several are packed into a struct.
    pub fn returned(&self, ctx: &Context, results: &[Type], bare: bool) -> Option<Types> {
        results.iter().try_fold(Types::new(), |mut all, &ty| {
            all.extend(if bare { self.parameters(ctx, ty, true)? } else { self.convert(ctx, ty)? });
            Some(all)
        })
    }

    /// The type of a function. Several results are packed into a struct.
    pub fn signature(&self, ctx: &Context, inputs: &[Type], results: &[Type], bare: bool) -> Option<FuncType> {
        let mut params = Vec::new();
        for &ty in inputs {
            params.extend(self.parameters(ctx, ty, bare)?);
        }
        Some(FuncType(FuncType::of(ctx, packed_type(ctx, &self.returned(ctx, results, bare)?), &params)))
    }
}

/// The one type that several results are returned as; None for no results.
pub(super) fn packed_type(ctx: &Context, types: &[Type]) -> Option<Type> {
    if types.len() > 1 { Some(StructType::literal(ctx, types)) } else { types.first().copied() }
}

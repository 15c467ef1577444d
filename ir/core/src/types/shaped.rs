//! Vectors, tensors and memrefs.

use smallvec::SmallVec;

use crate::affine::{AffineExpr, AffineMap, AffineOp};
use crate::decl::TypeRole;
use crate::{Attr, AttrKind, Context, Strided, Type, TypeKind};

/// A size, stride or offset that is only known at run time.
pub const DYNAMIC: i64 = i64::MIN;

/// One number for each dimension, such as a shape or strides.
pub type Dims = SmallVec<[i64; 4]>;

/// A value of several numbers whose count is fixed, or a multiple of `vscale`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct VectorType {
    /// The size of each dimension; none for a vector of one element and no rank.
    pub shape: Dims,
    /// For each dimension, whether its size is a multiple of the machine's `vscale`.
    pub scalable: SmallVec<[bool; 8]>,
    /// The type of each lane.
    pub element: Type,
}

/// An immutable array of known rank.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct TensorType {
    /// The size of each dimension, or [`DYNAMIC`].
    pub shape: Dims,
    /// The type of its elements.
    pub element: Type,
    /// Any attribute that says how it is stored.
    pub encoding: Option<Attr>,
}

/// A view of memory, of known rank.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct MemRefType {
    /// The size of each dimension, or [`DYNAMIC`].
    pub shape: Dims,
    /// The type of its elements.
    pub element: Type,
    /// An affine map or a strided layout; None is row-major and contiguous.
    pub layout: Option<Attr>,
    /// Its memory space; None is the default one.
    pub space: Option<Attr>,
}

/// An identity layout and memory space 0 are the same types as none.
pub(super) fn drop_defaults(ctx: &Context, kind: &mut TypeKind) {
    if let TypeKind::MemRef(MemRefType { layout, .. }) = kind {
        layout.take_if(|layout| layout.as_affine_map(ctx).is_some_and(AffineMap::is_identity));
    }
    if let TypeKind::MemRef(MemRefType { space, .. }) | TypeKind::UnrankedMemRef { space, .. } = kind {
        space.take_if(|space| space.as_int(ctx).is_some_and(crate::ApInt::is_zero));
    }
}

impl VectorType {
    /// Whether any dimension is scalable, as in `vector<[4]xf32>`.
    pub fn is_scalable(&self) -> bool {
        self.scalable.contains(&true)
    }
}

impl MemRefType {
    /// The number of dimensions: 0 for `memref<f32>`.
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The layout as an offset and strides, in elements. None if it is an affine map of another form.
    pub fn strided(&self, ctx: &Context) -> Option<Strided> {
        match self.layout.map(|layout| layout.kind(ctx)) {
            Some(AttrKind::Strided(strided)) => Some(strided.clone()),
            Some(AttrKind::AffineMap(map)) if !map.is_identity() => strides_of_map(map, &self.shape),
            _ => Some(Strided::row_major(&self.shape)),
        }
    }
}

/// Reads `offset + d0 * stride0 + ...`. Several results index a row-major array of the memref's shape.
fn strides_of_map(map: &AffineMap, shape: &[i64]) -> Option<Strided> {
    let scales = match map.results.len() {
        1 => Dims::from_slice(&[1]),
        count if count == shape.len() => Strided::row_major(shape).strides,
        _ => return None,
    };
    let unknown = || AffineExpr::Symbol(map.symbols);
    let scaled = |(expr, &scale): (_, &i64)| (expr, if scale == DYNAMIC { unknown() } else { scale.into() });
    let mut terms: Vec<_> = map.results.iter().zip(&scales).map(scaled).collect();
    let mut strides = vec![AffineExpr::Constant(0); shape.len()];
    let mut offset = AffineExpr::Constant(0);
    while let Some((expr, factor)) = terms.pop() {
        match (expr, expr.as_binary()) {
            (&AffineExpr::Dim(dim), _) => strides[dim as usize] = strides.get(dim as usize)?.clone() + factor,
            (_, None) => offset = offset + expr.clone() * factor,
            (_, Some((AffineOp::Add, lhs, rhs))) => terms.extend([(lhs, factor.clone()), (rhs, factor)]),
            (_, Some((AffineOp::Mul, lhs, rhs))) if rhs.is_symbolic() => terms.push((lhs, factor * rhs.clone())),
            _ => return None,
        }
    }
    let known = |expr: &AffineExpr| expr.as_constant().unwrap_or(DYNAMIC);
    Some(Strided { offset: known(&offset), strides: strides.iter().map(known).collect() })
}

impl Context {
    /// A vector of fixed size.
    pub fn vector_type(&self, shape: &[i64], element: Type) -> Type {
        let scalable = SmallVec::from_elem(false, shape.len());
        self.intern_type(TypeKind::Vector(VectorType { shape: shape.into(), scalable, element }))
    }

    /// A ranked tensor type without an encoding.
    pub fn tensor_type(&self, shape: &[i64], element: Type) -> Type {
        self.intern_type(TypeKind::Tensor(TensorType { shape: shape.into(), element, encoding: None }))
    }

    /// A ranked memref type. None gives the identity layout, or the default memory space.
    pub fn memref_type(&self, shape: &[i64], element: Type, layout: Option<Attr>, space: Option<Attr>) -> Type {
        self.intern_type(TypeKind::MemRef(MemRefType { shape: shape.into(), element, layout, space }))
    }
}

impl Type {
    /// The shape and element of a builtin vector type; None for other types.
    pub fn as_vector(self, ctx: &Context) -> Option<&VectorType> {
        if let TypeKind::Vector(vector) = self.kind(ctx) { Some(vector) } else { None }
    }

    /// Whether it is a vector with a scalable dimension.
    pub fn is_scalable(self, ctx: &Context) -> bool {
        self.as_vector(ctx).is_some_and(VectorType::is_scalable)
    }

    /// A ranked tensor.
    pub fn as_tensor(self, ctx: &Context) -> Option<&TensorType> {
        if let TypeKind::Tensor(tensor) = self.kind(ctx) { Some(tensor) } else { None }
    }

    /// A ranked memref.
    pub fn as_memref(self, ctx: &Context) -> Option<&MemRefType> {
        if let TypeKind::MemRef(memref) = self.kind(ctx) { Some(memref) } else { None }
    }

    /// Whether this is a tensor, ranked or not.
    pub fn is_tensor(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::Tensor(_) | TypeKind::UnrankedTensor(_))
    }

    /// Whether this is a memref, ranked or not.
    pub fn is_memref(self, ctx: &Context) -> bool {
        matches!(self.kind(ctx), TypeKind::MemRef(_) | TypeKind::UnrankedMemRef { .. })
    }

    /// The memory space of a memref, ranked or not, unless it is the default one.
    pub fn memory_space(self, ctx: &Context) -> Option<Attr> {
        match *self.kind(ctx) {
            TypeKind::MemRef(MemRefType { space, .. }) | TypeKind::UnrankedMemRef { space, .. } => space,
            _ => None,
        }
    }

    /// The sizes of a vector, a ranked tensor or a ranked memref.
    pub fn shape(self, ctx: &Context) -> Option<&[i64]> {
        match self.kind(ctx) {
            TypeKind::Vector(VectorType { shape, .. })
            | TypeKind::Tensor(TensorType { shape, .. })
            | TypeKind::MemRef(MemRefType { shape, .. }) => Some(shape),
            _ => None,
        }
    }

    /// The product of the sizes, if they are all static and it fits.
    pub fn element_count(self, ctx: &Context) -> Option<u64> {
        self.shape(ctx)?.iter().try_fold(1u64, |count, &size| count.checked_mul(size.try_into().ok()?))
    }

    /// The element type of a vector, a tensor or a memref.
    pub fn element(self, ctx: &Context) -> Option<Self> {
        match *self.kind(ctx) {
            TypeKind::Vector(VectorType { element, .. })
            | TypeKind::Tensor(TensorType { element, .. })
            | TypeKind::MemRef(MemRefType { element, .. })
            | TypeKind::UnrankedTensor(element)
            | TypeKind::UnrankedMemRef { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The element type if there is one, and otherwise the type itself.
    pub fn element_or_self(self, ctx: &Context) -> Self {
        self.element(ctx).unwrap_or(self)
    }

    /// The same container with another element type; for any other type, `element` itself.
    pub fn with_element(self, ctx: &Context, element: Self) -> Self {
        ctx.intern_type(match self.kind(ctx) {
            TypeKind::Vector(vector) => TypeKind::Vector(VectorType { element, ..vector.clone() }),
            TypeKind::Tensor(tensor) => TypeKind::Tensor(TensorType { element, ..tensor.clone() }),
            TypeKind::MemRef(memref) => TypeKind::MemRef(MemRefType { element, ..memref.clone() }),
            TypeKind::UnrankedTensor(_) => TypeKind::UnrankedTensor(element),
            &TypeKind::UnrankedMemRef { space, .. } => TypeKind::UnrankedMemRef { element, space },
            _ => return element,
        })
    }

    /// Whether a dialect declares the type with this role.
    pub fn has_role(self, ctx: &Context, role: TypeRole) -> bool {
        self.as_dialect(ctx).is_some_and(|parametric| parametric.def.roles.contains(&role))
    }

    /// Whether vectors may hold it: a scalar, or a dialect's type with that role.
    pub fn is_vector_element(self, ctx: &Context) -> bool {
        self.scalar_width(ctx).is_some() || self.has_role(ctx, TypeRole::VectorElement)
    }

    /// Whether tensors may hold it: a scalar, a complex number, a vector or any dialect's type.
    pub fn is_tensor_element(self, ctx: &Context) -> bool {
        use TypeKind::{Complex, Dialect, Opaque, Vector};
        self.scalar_width(ctx).is_some()
            || matches!(self.kind(ctx), Complex(_) | Vector(_) | Opaque { .. } | Dialect(_))
    }

    /// Whether memrefs may hold it: a scalar, a complex number, a vector, a memref or a dialect's type with that role.
    pub fn is_memref_element(self, ctx: &Context) -> bool {
        self.scalar_width(ctx).is_some()
            || self.is_memref(ctx)
            || matches!(self.kind(ctx), TypeKind::Complex(_) | TypeKind::Vector(_))
            || self.has_role(ctx, TypeRole::MemRefElement)
    }
}

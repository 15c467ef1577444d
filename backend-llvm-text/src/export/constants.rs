//! Constants. LLVM has no instruction for one: it is written out wherever it is used.

use terrace_dialect_llvm::{self as llvm, ArrayType, StructType};
use terrace_ir::{ApInt, Attr, AttrKind, Context, DenseElements, Float, FloatKind, Name, Type, TypeKind};

use super::Writer;
use super::text::push_symbol;

/// A constant whose type is known from elsewhere.
#[derive(Clone)]
pub(super) enum Constant<'a> {
    Int(ApInt),
    Float(Float),
    Zero,
    Undef,
    Poison,
    Symbol(Name),
    /// Numbers of the type `scalar`, as dense attributes store them. A splat holds one element for all.
    Data {
        bytes: &'a [u8],
        scalar: Type,
        is_splat: bool,
    },
    /// Those of a struct, an array or a vector.
    Members(Vec<Constant<'a>>),
    /// One of LLVM's constant expressions.
    Expression(String),
}

/// How many members an aggregate or a vector has.
pub(super) fn member_count(ctx: &Context, ty: Type) -> Option<usize> {
    let count = ty.element_count(ctx).or_else(|| Some(ArrayType::cast(ctx, ty)?.count(ctx)));
    count.map(|count| count as usize).or_else(|| Some(StructType::cast(ctx, ty)?.fields(ctx).len()))
}

pub(super) fn member_type(ctx: &Context, ty: Type, index: usize) -> Type {
    ty.element(ctx).or_else(|| llvm::member_type(ctx, ty, &[index as i64])).unwrap_or(Type::NONE)
}

/// The most elements that are written for a splat or a sparse constant.
const MAX_IMPLIED: u64 = 1 << 28;

/// How many elements have to be written that the attribute does not hold.
fn implied_elements(ctx: &Context, attr: Attr, ty: Type) -> u64 {
    let shaped = match *attr.kind(ctx) {
        AttrKind::Sparse { ty, .. } => ty,
        AttrKind::Dense(ref dense)
            if dense.is_splat() && ty.as_vector(ctx).is_none() && dense.data().iter().any(|&byte| byte != 0) =>
        {
            dense.ty()
        }
        _ => return 0,
    };
    shaped.element_count(ctx).unwrap_or(u64::MAX)
}

fn sparse_as_dense(ctx: &Context, ty: Type, indices: &DenseElements, values: &DenseElements) -> Option<Attr> {
    let (shape, size) = (ty.shape(ctx)?, DenseElements::element_size_of(ctx, ty.element(ctx)?)?);
    let mut bytes = vec![0; usize::try_from(ty.element_count(ctx)?).ok()?.checked_mul(size)?];
    for entry in 0..values.ty().element_count(ctx)? as usize {
        let coordinate = |dim: usize| indices.get(ctx, entry * shape.len() + dim).as_i64(ctx);
        let place = (0..shape.len()).try_fold(0, |place, dim| Some(place * shape[dim] + coordinate(dim)?))? as usize;
        bytes.get_mut(place * size..(place + 1) * size)?.copy_from_slice(values.bytes_at(entry));
    }
    ctx.dense_from_bytes(ty, bytes)
}

impl<'a> Constant<'a> {
    /// None if the attribute is no value of the type.
    pub fn from_attr(ctx: &'a Context, attr: Attr, ty: Type) -> Option<Self> {
        let data = |bytes, shaped: Type, is_splat| {
            let element = shaped.element(ctx)?;
            let scalar = if let TypeKind::Complex(part) = *element.kind(ctx) { part } else { element };
            Some(Self::Data { bytes, scalar, is_splat })
        };
        match *attr.kind(ctx) {
            AttrKind::Int(own, ref value) => Self::from_int(ctx, value, own, ty),
            AttrKind::Float(_, value) => Self::from_float(ctx, value, ty),
            AttrKind::String(ref text) => {
                Some(Self::Data { bytes: text.as_bytes(), scalar: Type::I8, is_splat: false })
            }
            AttrKind::Dense(ref dense) => data(dense.data(), dense.ty(), dense.is_splat()),
            AttrKind::DenseResource(shaped, resource) => data(&resource.blob(ctx)?.data, shaped, false),
            AttrKind::Sparse { ty: shaped, indices, values } => {
                Self::from_attr(ctx, sparse_as_dense(ctx, shaped, indices.as_dense(ctx)?, values.as_dense(ctx)?)?, ty)
            }
            AttrKind::Array(ref items) if member_count(ctx, ty) == Some(items.len()) => {
                let member = |(index, &item)| Self::from_attr(ctx, item, member_type(ctx, ty, index));
                items.iter().enumerate().map(member).collect::<Option<_>>().map(Self::Members)
            }
            _ if llvm::ZeroAttr::cast(ctx, attr).is_some() => Some(Self::Zero),
            _ if llvm::UndefAttr::cast(ctx, attr).is_some() => Some(Self::Undef),
            _ if llvm::PoisonAttr::cast(ctx, attr).is_some() => Some(Self::Poison),
            _ => attr.as_symbol(ctx).filter(|_| llvm::is_pointer(ctx, ty)).map(Self::Symbol),
        }
    }

    fn from_int(ctx: &Context, value: &ApInt, own: Type, ty: Type) -> Option<Self> {
        let signed = value.width() > 1 && !own.is_unsigned_int(ctx);
        Some(Self::Int(value.resize(ty.int_width(ctx)?, signed)))
    }

    /// A float that LLVM does not have is held in an integer of its width.
    fn from_float(ctx: &Context, value: Float, ty: Type) -> Option<Self> {
        match *ty.kind(ctx) {
            TypeKind::Float(kind) if kind == value.kind() => Some(Self::Float(value)),
            TypeKind::Float(kind) => Some(Self::Float(value.convert(kind).0)),
            TypeKind::Int(width, _) if width == value.kind().width() => {
                Some(Self::Int(ApInt::from_u128(width, value.bits())))
            }
            _ => None,
        }
    }

    fn from_bytes(ctx: &Context, bytes: &[u8], scalar: Type, ty: Type) -> Option<Self> {
        let width =
            scalar.scalar_width(ctx).filter(|_| DenseElements::element_size_of(ctx, scalar) == Some(bytes.len()))?;
        let bits = ApInt::from_le_bytes(width, bytes);
        match scalar.float_kind(ctx) {
            Some(kind) => Self::from_float(ctx, Float::from_bits(kind, bits.to_u128()?), ty),
            None => Self::from_int(ctx, &bits, scalar, ty),
        }
    }

    /// One of the `count` members of a constant of the type `ty`. None if it cannot be taken apart.
    pub fn member(&self, ctx: &Context, ty: Type, index: usize, count: usize) -> Option<Self> {
        match *self {
            Self::Zero | Self::Undef | Self::Poison => Some(self.clone()),
            Self::Members(ref members) => members.get(index).cloned(),
            Self::Data { bytes, scalar, is_splat } => {
                // A struct holds the two parts of one complex number.
                let is_splat = is_splat && StructType::cast(ctx, ty).is_none();
                let length = Some(bytes.len() / count).filter(|_| is_splat || bytes.len().is_multiple_of(count))?;
                let bytes = if is_splat { bytes } else { bytes.get(index * length..(index + 1) * length)? };
                let ty = member_type(ctx, ty, index);
                let nested = Self::Data { bytes, scalar, is_splat };
                if ty.scalar_width(ctx).is_some() { Self::from_bytes(ctx, bytes, scalar, ty) } else { Some(nested) }
            }
            _ => None,
        }
    }
}

/// The bits of the double with a float's value, keeping a NaN's payload as it is.
fn widen(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        value if value.is_nan() => u64::from(bits >> 31) << 63 | 0x7FF << 52 | u64::from(bits & 0x7F_FFFF) << 29,
        value => f64::from(value).to_bits(),
    }
}

impl<'a> Writer<'a> {
    pub(super) fn symbol(&mut self, name: Name) {
        match self.shared.in_process().and_then(|process| process.addresses.get(&name)) {
            Some(address) => write!(self, "inttoptr (i64 {address} to ptr)"),
            None => push_symbol(&mut self.out, '@', name.as_bytes(self.ctx)),
        }
    }

    pub(super) fn attr_constant(&mut self, attr: Attr, ty: Type) -> Constant<'a> {
        if implied_elements(self.ctx, attr, ty) > MAX_IMPLIED {
            self.refuse(format!(
                "has a value that LLVM IR could only spell out, in more than the limit of {MAX_IMPLIED} elements"
            ));
            return Constant::Zero;
        }
        Constant::from_attr(self.ctx, attr, ty).unwrap_or_else(|| {
            let ctx = self.ctx;
            self.refuse(match attr.kind(ctx) {
                AttrKind::DenseResource(..) => {
                    format!("needs the data of '{}', which the file lacks", attr.display(ctx))
                }
                _ => format!("has the value '{}', which is not one of '{}'", attr.display(ctx), ty.display(ctx)),
            });
            Constant::Poison
        })
    }

    pub(super) fn typed_constant(&mut self, constant: &Constant<'a>, ty: Type) {
        self.ty(ty);
        self.put(" ");
        self.constant(constant, ty);
    }

    pub(super) fn constant(&mut self, constant: &Constant<'a>, ty: Type) {
        let ctx = self.ctx;
        match constant {
            Constant::Int(value) if value.width() == 1 => self.put(if value.is_zero() { "false" } else { "true" }),
            Constant::Int(value) => value.write_decimal(true, &mut self.out),
            Constant::Float(value) => self.float(*value),
            Constant::Zero if llvm::is_pointer(ctx, ty) => self.put("null"),
            Constant::Zero if llvm::TokenType::cast(ctx, ty).is_some() => self.put("none"),
            Constant::Zero => self.put("zeroinitializer"),
            Constant::Undef => self.put("undef"),
            Constant::Poison => self.put("poison"),
            Constant::Symbol(name) => self.symbol(*name),
            Constant::Expression(text) => self.put(text),
            Constant::Data { .. } | Constant::Members(_) => {
                if self.aggregate(constant, ty).is_none() {
                    self.refuse(format!("has elements that do not fit '{}'", ty.display(ctx)));
                }
            }
        }
    }

    fn float(&mut self, value: Float) {
        let bits = value.bits();
        match value.kind() {
            FloatKind::F16 => write!(self, "0xH{bits:04X}"),
            FloatKind::BF16 => write!(self, "0xR{bits:04X}"),
            FloatKind::F32 => write!(self, "0x{:016X}", widen(bits as u32)),
            FloatKind::F80 => write!(self, "0xK{bits:020X}"),
            FloatKind::F128 => write!(self, "0xL{:032X}", bits.rotate_left(64)),
            _ => write!(self, "0x{bits:016X}"),
        }
    }

    fn aggregate(&mut self, constant: &Constant<'a>, ty: Type) -> Option<()> {
        let (ctx, count, vector) = (self.ctx, member_count(self.ctx, ty)?, ty.as_vector(self.ctx));
        if let Constant::Data { bytes, scalar, is_splat } = *constant {
            let is_text = scalar == Type::I8 && ArrayType::cast(ctx, ty).is_some_and(|ty| ty.element(ctx) == Type::I8);
            if bytes.iter().all(|&byte| byte == 0) {
                self.put("zeroinitializer");
                return Some(());
            } else if is_text && bytes.len() == count {
                self.put("c");
                self.string(bytes);
                return Some(());
            } else if let Some(vector) =
                vector.filter(|vector| is_splat && (self.version >= 19 || vector.is_scalable()))
            {
                self.splat(&constant.member(ctx, ty, 0, count)?, ty, vector.element, count);
                return Some(());
            } else if vector.is_some_and(|vector| vector.is_scalable()) {
                return None;
            }
        }
        let brackets = if vector.is_some() { ["<", ">"] } else { ["[", "]"] };
        let [open, close] = StructType::cast(ctx, ty).map_or(brackets, |record| self.struct_brackets(record));
        self.put(open);
        for index in 0..count {
            self.put_if(index > 0, ", ");
            let member_type = member_type(ctx, ty, index);
            match constant {
                Constant::Members(members) => self.typed_constant(members.get(index)?, member_type),
                _ => self.typed_constant(&constant.member(ctx, ty, index, count)?, member_type),
            }
        }
        self.put(close);
        Some(())
    }

    fn splat(&mut self, lane: &Constant<'a>, ty: Type, element: Type, count: usize) {
        let lane = self.capture(|w| w.typed_constant(lane, element));
        if self.version >= 19 {
            return write!(self, "splat ({lane})");
        }
        let ty = self.capture(|w| w.ty(ty));
        let first = format!("{ty} insertelement ({ty} poison, {lane}, i64 0)");
        write!(self, "shufflevector ({first}, {ty} poison, <vscale x {count} x i32> zeroinitializer)");
    }
}

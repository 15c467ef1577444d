//! The LLVM dialect's types as shapes. An aggregate is the list of its *leaves*, the scalars and vectors inside it.

use terrace_dialect_llvm::{ArrayType, DataLayout, StructType, TokenType, is_pointer, is_void};
use terrace_ir::{Context, FloatKind, Type, TypeKind};

use crate::abi::Layout;
use crate::legalize::{Element, Shape};

/// Why an op cannot be translated. It follows the op's name in the diagnostic.
pub(super) type Refusal = String;

pub(super) const UNSUPPORTED: &str = "cannot run on the Cranelift back end";
pub(super) const NOT_LOWERED: &str = "is not in the LLVM dialect, which is all that a back end reads";

/// The largest value that is held in registers, in bytes. The code for it grows with its size.
const LARGEST_VALUE: u64 = 1 << 20;

/// Types lie in memory as they do on the host, whatever the module's own data layout says.
pub(super) struct Types<'a> {
    ctx: &'a Context,
    layout: DataLayout,
}

impl<'a> Types<'a> {
    pub fn new(ctx: &'a Context) -> Self {
        Self { ctx, layout: DataLayout::default() }
    }

    /// The distance between the elements of an array of the type.
    pub fn size(&self, ty: Type) -> u64 {
        self.layout.size(self.ctx, ty)
    }

    pub fn alignment(&self, ty: Type) -> u64 {
        self.layout.preferred_alignment(self.ctx, ty)
    }

    /// The shape of a scalar or a vector. A float wider than `f64` is only moved about, so it is an integer here.
    pub fn shape(&self, ty: Type) -> Result<Shape, Refusal> {
        let element = match ty.kind(self.ctx) {
            &TypeKind::Int(bits @ 1.., _) => Some(Element::Int(bits)),
            TypeKind::Float(FloatKind::F16) => Some(Element::F16),
            TypeKind::Float(FloatKind::BF16) => Some(Element::BF16),
            TypeKind::Float(FloatKind::F32) => Some(Element::F32),
            TypeKind::Float(FloatKind::F64) => Some(Element::F64),
            TypeKind::Float(kind) => Some(Element::Int(kind.width())),
            TypeKind::Vector(vector) if vector.shape.len() <= 1 && !vector.is_scalable() => {
                self.check_size(ty)?;
                return Ok(self
                    .shape(vector.element)?
                    .with_lanes(vector.shape.first().map_or(1, |&lanes| lanes as u32)));
            }
            _ => (ty == Type::INDEX || is_pointer(self.ctx, ty)).then_some(Element::Int(64)),
        };
        let refusal =
            || format!("uses the type '{}', which the Cranelift back end does not have", ty.display(self.ctx));
        element.map(|element| Shape { element, lanes: 1 }).ok_or_else(refusal)
    }

    /// Whether the type holds floats that Cranelift cannot compute with.
    pub fn is_long_float(&self, ty: Type) -> bool {
        ty.element_or_self(self.ctx).float_kind(self.ctx).is_some_and(|kind| kind.width() > 64)
    }

    /// The size of a value that is passed or held in registers.
    pub fn check_size(&self, ty: Type) -> Result<u32, Refusal> {
        match self.size(ty) {
            size @ ..=LARGEST_VALUE => Ok(size as u32),
            size => {
                Err(format!("uses a value of {size} bytes, and the Cranelift back end holds at most {LARGEST_VALUE}"))
            }
        }
    }

    pub fn layout(&self, ty: Type) -> Result<Layout, Refusal> {
        // Sizes are handed down, since working one out takes time in proportion to the depth of its type.
        let (mut leaves, mut pending) = (Vec::new(), vec![(0, ty, u64::from(self.check_size(ty)?))]);
        while let Some((offset, ty, size)) = pending.pop() {
            if let Some(record) = StructType::cast(self.ctx, ty) {
                let fields = self.layout.field_offsets(self.ctx, record).into_iter().zip(record.fields(self.ctx));
                pending.extend(fields.rev().map(|(at, &field)| (offset + at, field, self.size(field))));
            } else if let Some(array) = ArrayType::cast(self.ctx, ty) {
                let (element, count) = (array.element(self.ctx), if size == 0 { 0 } else { array.count(self.ctx) });
                pending.extend((0..count).rev().map(|index| (offset + index * (size / count), element, size / count)));
            } else if !is_void(self.ctx, ty) && TokenType::cast(self.ctx, ty).is_none() {
                leaves.push((offset as i32, self.shape(ty)?));
            }
        }
        Ok(leaves.into())
    }

    /// The offset and the type of a struct's field, or of an array's or a vector's element.
    pub fn member(&self, ty: Type, index: i64) -> Result<(i64, Type), Refusal> {
        if let Some(record) = StructType::cast(self.ctx, ty) {
            let field =
                record.fields(self.ctx).get(index as usize).ok_or("names a field that its struct does not have")?;
            return Ok((self.layout.field_offsets(self.ctx, record)[index as usize] as i64, *field));
        }
        let element = ArrayType::cast(self.ctx, ty).map(|array| array.element(self.ctx)).or(ty.element(self.ctx));
        let element =
            element.ok_or_else(|| format!("indexes into '{}', which has no elements", ty.display(self.ctx)))?;
        Ok((index.wrapping_mul(self.size(element) as i64), element))
    }

    /// The offset and the type of what lies at `position` inside nested aggregates.
    pub fn nested_member(&self, ty: Type, position: &[i64]) -> Result<(i64, Type), Refusal> {
        let (mut offset, mut ty, mut size) = (0i64, ty, self.size(ty));
        for &index in position {
            let inner;
            match ArrayType::cast(self.ctx, ty).filter(|_| (1..=LARGEST_VALUE).contains(&size)) {
                Some(array) => {
                    (ty, size) = (array.element(self.ctx), size / array.count(self.ctx));
                    inner = index.wrapping_mul(size as i64);
                }
                None => {
                    (inner, ty) = self.member(ty, index)?;
                    size = self.size(ty);
                }
            }
            offset = offset.wrapping_add(inner);
        }
        Ok((offset, ty))
    }
}

/// The distance between elements of a vector's element type in an array.
pub(super) fn element_stride(shape: Shape) -> u32 {
    let bytes = shape.scalar().bytes();
    if bytes <= 16 { bytes.next_power_of_two() } else { bytes.next_multiple_of(16) }
}

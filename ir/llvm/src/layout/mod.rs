//! Sizes and alignments of types in memory.

mod entries;
mod text;

use smallvec::SmallVec;
use terrace_ir::{Body, Context, Type, TypeKind};

pub(crate) use self::entries::is_alignable;
use crate::{ArrayType, PointerType, PpcFp128Type, StructType};

/// In bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Alignment {
    /// What every value of the type has.
    pub abi: u64,
    /// What is worth giving it.
    pub preferred: u64,
}

impl Alignment {
    const fn exactly(bytes: u64) -> Self {
        Self { abi: bytes, preferred: bytes }
    }

    /// That of a type of this many bits which the layout does not mention.
    fn natural(bits: u64) -> Self {
        Self::exactly(bits.div_ceil(8).checked_next_power_of_two().unwrap_or(1 << 63))
    }
}

/// What the pointers of one address space are like.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct PointerLayout {
    /// The size of one.
    pub bits: u32,
    /// How one is aligned in memory.
    pub alignment: Alignment,
    /// The width of the offsets that are added to them.
    pub index_bits: u32,
}

/// How types lie in memory, by LLVM's rules. The default is the layout of x86-64.
///
/// Sizes are in bytes, stop at `u64::MAX`, and are those for a `vscale` of 1. A type that has no size has 0.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct DataLayout {
    big_endian: bool,
    index_width: u32,
    /// Each list is sorted by its key: a width in bits, or an address space.
    integers: Vec<(u32, Alignment)>,
    floats: Vec<(u32, Alignment)>,
    vectors: Vec<(u32, Alignment)>,
    pointers: Vec<(u32, PointerLayout)>,
    structs: Alignment,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            big_endian: false,
            index_width: 64,
            integers: [8, 16, 32, 64, 128].map(|bits| (bits, Alignment::natural(bits.into()))).into(),
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![(0, PointerLayout { bits: 64, alignment: Alignment::exactly(8), index_bits: 64 })],
            structs: Alignment::exactly(1),
        }
    }
}

fn set<T>(entries: &mut Vec<(u32, T)>, key: u32, value: T) {
    match entries.binary_search_by_key(&key, |entry| entry.0) {
        Ok(index) => entries[index].1 = value,
        Err(index) => entries.insert(index, (key, value)),
    }
}

fn find<T: Copy>(entries: &[(u32, T)], key: u64) -> Option<T> {
    entries.iter().find(|entry| u64::from(entry.0) == key).map(|entry| entry.1)
}

fn align_up(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

impl DataLayout {
    /// The layout inside an outermost module, which has been verified.
    pub fn of(ctx: &Context, module: &Body) -> Self {
        Self::default().inside(ctx, module)
    }

    /// The layout inside a module that stands where this layout holds.
    #[must_use]
    pub fn inside(&self, ctx: &Context, module: &Body) -> Self {
        let text = module.attr(ctx, module.root(), "llvm.data_layout").and_then(|text| text.as_str(ctx));
        let mut layout = self.clone();
        if let Some(Ok(parsed)) = text.filter(|text| !text.is_empty()).map(Self::parse) {
            layout = Self { index_width: self.index_width, ..parsed };
        }
        layout.apply_spec(ctx, module);
        layout
    }

    /// The width of `index`, in bits.
    pub fn index_width(&self) -> u32 {
        self.index_width
    }

    /// Whether the most significant byte of a number comes first.
    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// An address space that the layout does not mention is like space 0.
    pub fn pointer(&self, address_space: u32) -> PointerLayout {
        find(&self.pointers, address_space.into()).unwrap_or(self.pointers[0].1)
    }

    /// The bits that a value has. A vector's elements are packed, so one of eight `i1` has eight.
    pub fn bits(&self, ctx: &Context, ty: Type) -> u64 {
        match ty.kind(ctx) {
            TypeKind::Index => self.index_width.into(),
            TypeKind::Vector(vector) if vector.shape.len() <= 1 => {
                self.bits(ctx, vector.element).saturating_mul(ty.element_count(ctx).unwrap_or(0))
            }
            TypeKind::Vector(vector) => {
                let (rows, last) = vector.shape.split_at(vector.shape.len() - 1);
                let row = self.size(ctx, ctx.vector_type(last, vector.element));
                rows.iter().fold(row.saturating_mul(8), |bits, &count| bits.saturating_mul(count as u64))
            }
            &TypeKind::Complex(part) => self.size(ctx, part).saturating_mul(16),
            TypeKind::Dialect(_) => {
                if let Some(pointer) = PointerType::cast(ctx, ty) {
                    self.pointer(pointer.address_space(ctx)).bits.into()
                } else if let Some(array) = ArrayType::cast(ctx, ty) {
                    self.size(ctx, array.element(ctx)).saturating_mul(array.count(ctx)).saturating_mul(8)
                } else if let Some(record) = StructType::cast(ctx, ty) {
                    if record.is_endless(ctx) {
                        return u64::MAX;
                    }
                    let (end, alignment) = self.lay_out(ctx, record, |_| ());
                    align_up(end, alignment).saturating_mul(8)
                } else {
                    PpcFp128Type::cast(ctx, ty).map_or(0, |_| 128)
                }
            }
            _ => ty.scalar_width(ctx).map_or(0, u64::from),
        }
    }

    /// The bytes that a store of the type may change.
    pub fn store_size(&self, ctx: &Context, ty: Type) -> u64 {
        self.bits(ctx, ty).div_ceil(8)
    }

    /// The distance between the elements of an array of the type.
    pub fn size(&self, ctx: &Context, ty: Type) -> u64 {
        // An array's elements are padded already, and asking again at each level would be quadratic in its depth.
        let alignment = if ArrayType::cast(ctx, ty).is_some() { 1 } else { self.abi_alignment(ctx, ty) };
        align_up(self.store_size(ctx, ty), alignment)
    }

    /// The alignment that the type must have, in bytes.
    pub fn abi_alignment(&self, ctx: &Context, ty: Type) -> u64 {
        self.alignment(ctx, ty).abi
    }

    /// The alignment that the type gets where there is a choice, in bytes.
    pub fn preferred_alignment(&self, ctx: &Context, ty: Type) -> u64 {
        self.alignment(ctx, ty).preferred
    }

    fn alignment(&self, ctx: &Context, ty: Type) -> Alignment {
        let listed =
            |entries: &[(u32, Alignment)], bits| find(entries, bits).unwrap_or_else(|| Alignment::natural(bits));
        match ty.kind(ctx) {
            TypeKind::Int(..) | TypeKind::Index => {
                let bits = self.bits(ctx, ty);
                let wide_enough = self.integers.iter().find(|entry| u64::from(entry.0) >= bits);
                wide_enough.or(self.integers.last()).map_or(Alignment::natural(bits), |entry| entry.1)
            }
            TypeKind::Vector(vector) => {
                let lanes = vector.shape.last().map_or(1, |&lanes| lanes as u64);
                listed(&self.vectors, self.bits(ctx, vector.element).saturating_mul(lanes))
            }
            &TypeKind::Complex(part) => self.alignment(ctx, part),
            _ => {
                if let Some(pointer) = PointerType::cast(ctx, ty) {
                    self.pointer(pointer.address_space(ctx)).alignment
                } else if let Some(array) = ArrayType::cast(ctx, ty) {
                    self.alignment(ctx, array.element(ctx))
                } else if let Some(record) = StructType::cast(ctx, ty).filter(|record| !record.is_endless(ctx)) {
                    let fields = record.fields(ctx).iter().map(|&field| self.abi_alignment(ctx, field));
                    let abi = if record.is_packed(ctx) { 1 } else { fields.fold(self.structs.abi, u64::max) };
                    Alignment { abi, preferred: abi.max(self.structs.preferred) }
                } else {
                    listed(&self.floats, if StructType::cast(ctx, ty).is_some() { 8 } else { self.bits(ctx, ty) })
                }
            }
        }
    }

    /// Gives `visit` each field's offset. Returns where the last one ends, and the largest alignment among them.
    fn lay_out(&self, ctx: &Context, record: StructType, mut visit: impl FnMut(u64)) -> (u64, u64) {
        let packed = record.is_packed(ctx);
        record.fields(ctx).iter().fold((0, 1), |(end, largest), &field| {
            let alignment = if packed { 1 } else { self.abi_alignment(ctx, field) };
            let offset = align_up(end, alignment);
            visit(offset);
            (offset.saturating_add(self.size(ctx, field)), alignment.max(largest))
        })
    }

    /// Where each field of a struct starts.
    pub fn field_offsets(&self, ctx: &Context, record: StructType) -> SmallVec<[u64; 8]> {
        let mut offsets = SmallVec::new();
        self.lay_out(ctx, record, |offset| offsets.push(offset));
        offsets
    }
}

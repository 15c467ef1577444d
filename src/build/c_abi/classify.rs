//! How the System V ABIs of x86-64 and AArch64 pass a struct, in terms of the scalars that the back ends pass.

use terrace_dialect_llvm::linking::Architecture;
use terrace_dialect_llvm::{ArrayType, DataLayout, StructType};
use terrace_ir::{Context, FloatKind, Type};

/// How an argument or a result travels.
#[derive(Clone, PartialEq)]
pub(super) enum Passing {
    Unchanged,
    /// Its bytes are read as these types, one after another. Before them go dummies, which use registers up.
    Pieces {
        dummies: Vec<Type>,
        pieces: Vec<Type>,
    },
    /// A copy on the stack, after this many bytes that align it.
    OnStack {
        gap: u64,
    },
    /// The address of the caller's copy, or of the place for the result.
    Indirect,
}

/// What a parameter's own attribute says, where a C compiler has classified it already.
#[derive(Clone, Copy)]
pub(super) enum Stated {
    Nothing,
    ByValue(Type),
    ResultPointer,
}

const INTEGER: usize = 0;
const FLOAT: usize = 1;

/// Classifies a signature: first its result, then its parameters in order.
pub(super) struct Classifier<'a> {
    ctx: &'a Context,
    layout: &'a DataLayout,
    architecture: Architecture,
    /// How many registers of each kind are left.
    free: [usize; 2],
    stack_words: u64,
}

/// Whether LLVM would pass the type in parts, each on its own.
pub(super) fn is_aggregate(ctx: &Context, ty: Type) -> bool {
    ty == Type::I128 || StructType::cast(ctx, ty).is_some() || ArrayType::cast(ctx, ty).is_some()
}

impl<'a> Classifier<'a> {
    pub fn new(ctx: &'a Context, layout: &'a DataLayout, architecture: Architecture) -> Self {
        let integers = if architecture == Architecture::X86_64 { 6 } else { 8 };
        Self { ctx, layout, architecture, free: [integers, 8], stack_words: 0 }
    }

    pub fn result(&mut self, ty: Type) -> Passing {
        if !is_aggregate(self.ctx, ty) {
            return Passing::Unchanged;
        }
        let Some(pieces) = self.register_pieces(ty) else {
            // AArch64 has a register of its own for the result's address.
            self.free[INTEGER] -= usize::from(self.architecture == Architecture::X86_64);
            return Passing::Indirect;
        };
        Passing::Pieces { dummies: Vec::new(), pieces }
    }

    pub fn parameter(&mut self, ty: Type, stated: Stated) -> Passing {
        match stated {
            Stated::ByValue(copied) => self.stack_words += self.words(copied),
            Stated::ResultPointer if self.architecture == Architecture::Aarch64 => {}
            _ if !is_aggregate(self.ctx, ty) => self.take(ty),
            _ if self.architecture == Architecture::X86_64 => return self.on_x86_64(ty),
            _ => return self.on_aarch64(ty),
        }
        Passing::Unchanged
    }

    fn on_x86_64(&mut self, ty: Type) -> Passing {
        let fits = |pieces: &Vec<Type>| {
            let floats = pieces.iter().filter(|&&piece| self.kind(piece) == FLOAT).count();
            floats <= self.free[FLOAT]
                && pieces.len() - floats <= self.free[INTEGER]
                && !pieces.iter().any(|&piece| self.is_x87(piece))
        };
        if let Some(pieces) = self.register_pieces(ty).filter(fits) {
            pieces.iter().for_each(|&piece| self.take(piece));
            return Passing::Pieces { dummies: Vec::new(), pieces };
        }
        let gap = self.stack_words.next_multiple_of(self.alignment(ty).div_ceil(8)) - self.stack_words;
        self.stack_words += gap + self.words(ty);
        Passing::OnStack { gap: 8 * gap }
    }

    fn on_aarch64(&mut self, ty: Type) -> Passing {
        let Some(mut pieces) = self.register_pieces(ty) else {
            self.take(Type::I64);
            return Passing::Indirect;
        };
        let kind = pieces.first().map_or(INTEGER, |&piece| self.kind(piece));
        let (word, is_wide) = ([Type::I64, Type::F64][kind], self.alignment(ty) >= 16);
        let mut dummies = usize::from(is_wide && kind == INTEGER && self.free[INTEGER] % 2 == 1);
        if dummies + pieces.len() > self.free[kind] {
            // It goes to the stack whole, and no later argument gets a register of this kind.
            dummies = self.free[kind] + usize::from(is_wide && self.stack_words % 2 == 1);
            pieces = vec![word; self.words(ty) as usize];
        }
        let dummies = vec![word; dummies];
        dummies.iter().chain(&pieces).for_each(|&piece| self.take(piece));
        Passing::Pieces { dummies, pieces }
    }

    /// Gives a scalar or a vector its register, or its place on the stack.
    fn take(&mut self, ty: Type) {
        let (kind, words) = (self.kind(ty), self.words(ty));
        match self.free[kind].checked_sub(1).filter(|_| !self.is_x87(ty)) {
            Some(left) => self.free[kind] = left,
            None => self.stack_words = self.stack_words.next_multiple_of(words.clamp(1, 2)) + words,
        }
    }

    /// What the aggregate is in registers, if enough are free. None if it always travels in memory.
    fn register_pieces(&self, ty: Type) -> Option<Vec<Type>> {
        let (size, mut leaves) = (self.size(ty), Vec::new());
        if size > 64 {
            return None;
        }
        self.leaves(ty, 0, &mut leaves);
        // C counts a vector shorter than a word as an integer.
        let is_float =
            |leaf: Type| leaf.is_float(self.ctx) || self.kind(leaf) == FLOAT && [8, 16].contains(&self.size(leaf));
        let is_alike = |a: Type, b: Type| {
            is_float(a) && is_float(b) && self.size(a) == self.size(b) && a.is_float(self.ctx) == b.is_float(self.ctx)
        };
        match (self.architecture, &leaves[..]) {
            (Architecture::Aarch64, &[(_, first), ..])
                if leaves.len() <= 4 && leaves.iter().all(|&(_, leaf)| is_alike(leaf, first)) =>
            {
                Some(vec![if self.size(first) == 8 { Type::F64 } else { first }; leaves.len()])
            }
            _ if size > 16 => None,
            (Architecture::Aarch64, _) => Some(vec![Type::I64; self.words(ty) as usize]),
            (_, &[(_, only)]) if is_float(only) && size == 16 => Some(vec![only]),
            _ if leaves.iter().any(|&(offset, leaf)| offset % self.alignment(leaf) != 0) => None,
            _ => {
                let piece = |word: u64| {
                    let mut inside =
                        leaves.iter().filter(|&&(at, leaf)| at < 8 * word + 8 && at + self.size(leaf) > 8 * word);
                    if inside.all(|&(_, leaf)| is_float(leaf)) { Type::F64 } else { Type::I64 }
                };
                Some((0..self.words(ty)).map(piece).collect())
            }
        }
    }

    /// Collects the scalars and vectors of a type, with their offsets.
    fn leaves(&self, ty: Type, offset: u64, found: &mut Vec<(u64, Type)>) {
        let ctx = self.ctx;
        if self.size(ty) == 0 {
            return;
        }
        if let Some(record) = StructType::cast(ctx, ty) {
            let fields = record.fields(ctx).iter().zip(self.layout.field_offsets(ctx, record));
            fields.for_each(|(&field, start)| self.leaves(field, offset + start, found));
        } else if let Some(array) = ArrayType::cast(ctx, ty) {
            let element = array.element(ctx);
            (0..array.count(ctx)).for_each(|index| self.leaves(element, offset + index * self.size(element), found));
        } else {
            found.push((offset, ty));
        }
    }

    fn kind(&self, ty: Type) -> usize {
        if ty.is_float(self.ctx) || ty.as_vector(self.ctx).is_some() { FLOAT } else { INTEGER }
    }

    fn is_x87(&self, ty: Type) -> bool {
        ty.float_kind(self.ctx) == Some(FloatKind::F80)
    }

    fn size(&self, ty: Type) -> u64 {
        self.layout.size(self.ctx, ty)
    }

    fn words(&self, ty: Type) -> u64 {
        self.size(ty).div_ceil(8)
    }

    fn alignment(&self, ty: Type) -> u64 {
        self.layout.abi_alignment(self.ctx, ty).max(1)
    }
}

//! Types, and their names inside the names of intrinsics.

use terrace_dialect_llvm::{self as llvm, ArrayType, FuncType, PointerType, StructType, TargetType};
use terrace_ir::{Context, FloatKind, Signedness, Type, TypeKind};

use super::Writer;
use super::text::push_symbol;

fn float_name(kind: FloatKind) -> Option<&'static str> {
    Some(match kind {
        FloatKind::F16 => "half",
        FloatKind::BF16 => "bfloat",
        FloatKind::F32 => "float",
        FloatKind::F64 => "double",
        FloatKind::F80 => "x86_fp80",
        FloatKind::F128 => "fp128",
        _ => return None,
    })
}

/// Whether the test holds for one of the numbers, vectors or pointers that a type is made of.
pub(crate) fn any_part(ctx: &Context, ty: Type, test: &dyn Fn(Type) -> bool) -> bool {
    match (StructType::cast(ctx, ty), ArrayType::cast(ctx, ty)) {
        // It is refused where it is written.
        (Some(record), _) if record.is_endless(ctx) => false,
        (Some(record), _) => record.fields(ctx).iter().any(|&field| any_part(ctx, field, test)),
        (_, Some(array)) => any_part(ctx, array.element(ctx), test),
        _ => test(ty),
    }
}

impl Writer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) {
        match ty {
            Type::I64 => self.put("i64"),
            Type::I32 => self.put("i32"),
            Type::I1 => self.put("i1"),
            Type::F32 => self.put("float"),
            _ => match self.type_names.get(&ty) {
                Some(name) => self.out.push_str(name),
                None => {
                    let start = self.out.len();
                    self.new_type(ty);
                    self.type_names.insert(ty, self.out[start..].into());
                }
            },
        }
    }

    fn new_type(&mut self, ty: Type) {
        let ctx = self.ctx;
        match ty.kind(ctx) {
            TypeKind::Int(width @ 1..=0x80_0000, Signedness::Signless) => write!(self, "i{width}"),
            &TypeKind::Float(kind) if float_name(kind).is_some() => self.out.extend(float_name(kind)),
            TypeKind::Vector(vector) if vector.shape.len() == 1 => {
                write!(self, "<{}{} x ", if vector.is_scalable() { "vscale x " } else { "" }, vector.shape[0]);
                self.list("", [vector.element], ">", Self::ty);
            }
            TypeKind::Dialect(parametric) if llvm::is_compatible_outer(ctx, ty) => {
                if let Some(pointer) = PointerType::cast(ctx, ty) {
                    self.put("ptr");
                    self.address_space(pointer.address_space(ctx).into());
                } else if let Some(array) = ArrayType::cast(ctx, ty) {
                    write!(self, "[{} x ", array.count(ctx));
                    self.list("", [array.element(ctx)], "]", Self::ty);
                } else if let Some(record) = StructType::cast(ctx, ty) {
                    let Some(name) = record.name(ctx) else { return self.struct_body(record) };
                    if record.is_endless(ctx) {
                        self.refuse(format!("uses the struct \"{}\", which holds itself", name.as_str(ctx)));
                    }
                    push_symbol(&mut self.out, '%', name.as_bytes(ctx));
                    self.undefined_structs.push(record);
                } else if let Some(function) = FuncType::cast(ctx, ty) {
                    self.list("", [function.result(ctx)], " ", Self::ty);
                    self.parameters(function, |w, _, ty| w.ty(ty));
                } else if let Some(target) = TargetType::cast(ctx, ty) {
                    self.put("target(");
                    self.string(target.name(ctx).as_bytes(ctx));
                    target.types(ctx).iter().for_each(|&ty| self.list(", ", [ty], "", Self::ty));
                    target.integers(ctx).iter().for_each(|integer| write!(self, ", {}", *integer as u32));
                    self.put(")");
                } else {
                    self.put(parametric.def.mnemonic());
                }
            }
            _ => self.refuse(format!("uses the type '{}', which LLVM does not have", ty.display(ctx))),
        }
    }

    pub(super) fn address_space(&mut self, space: i64) {
        if space != 0 {
            write!(self, " addrspace({space})");
        }
    }

    /// A function's parameters in parentheses. `write` gets the number and the type of each.
    pub(super) fn parameters(&mut self, function: FuncType, mut write: impl FnMut(&mut Self, usize, Type)) {
        let params = function.params(self.ctx).iter().copied().enumerate().map(Some);
        self.list("(", params.chain(function.is_variadic(self.ctx).then_some(None)), ")", |w, param| match param {
            Some((index, ty)) => write(w, index, ty),
            None => w.put("..."),
        });
    }

    pub(super) fn struct_brackets(&self, record: StructType) -> [&'static str; 2] {
        if record.is_packed(self.ctx) { ["<{ ", " }>"] } else { ["{ ", " }"] }
    }

    fn struct_body(&mut self, record: StructType) {
        let [open, close] = self.struct_brackets(record);
        self.list(open, record.fields(self.ctx).iter().copied(), close, Self::ty);
    }

    pub(super) fn define_structs(&mut self) {
        while let Some(record) = self.undefined_structs.pop() {
            let definition = self.capture(|w| {
                w.list("", [record.0], " = type ", Self::ty);
                if record.is_opaque(w.ctx) {
                    w.put("opaque")
                } else {
                    w.struct_body(record)
                }
                w.put("\n");
            });
            self.piece.structs.push((record, definition));
        }
    }

    /// Appends the type as it stands in the name of an overloaded intrinsic.
    pub(super) fn mangle(&self, ty: Type, name: &mut String) {
        let ctx = self.ctx;
        let counted = |name: &mut String, prefix: &str, count: u64| {
            name.push_str(prefix);
            name.push_str(itoa::Buffer::new().format(count));
        };
        if let Some(width) = ty.int_width(ctx) {
            counted(name, "i", width.into());
        } else if let Some(kind) = ty.float_kind(ctx) {
            name.push_str(kind.name());
        } else if let Some(vector) = ty.as_vector(ctx) {
            counted(name, if vector.is_scalable() { "nxv" } else { "v" }, ty.element_count(ctx).unwrap_or(0));
            self.mangle(vector.element, name);
        } else if let Some(pointer) = PointerType::cast(ctx, ty) {
            counted(name, "p", pointer.address_space(ctx).into());
        } else if let Some(array) = ArrayType::cast(ctx, ty) {
            counted(name, "a", array.count(ctx));
            self.mangle(array.element(ctx), name);
        } else if let Some(record) = StructType::cast(ctx, ty) {
            name.push_str("sl_");
            record.fields(ctx).iter().for_each(|&field| self.mangle(field, name));
            name.push('s');
        } else {
            // LLVM renames an intrinsic whose suffix it spells otherwise, so this need only differ between types.
            name.extend(ty.display(ctx).chars().filter(char::is_ascii_alphanumeric));
        }
    }
}

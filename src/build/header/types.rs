//! C's names for types, and the definitions that they need.

use std::collections::HashSet;
use std::fmt::Write;

use terrace_dialect_llvm::{self as llvm, ArrayType, DataLayout, StructType};
use terrace_ir::{Context, Type, TypeKind};

/// A name spells its type out, so that headers agree on it. This keeps that from growing without bound.
const LONGEST_NAME: usize = 1000;

pub(super) struct CType {
    /// As a declaration writes it.
    pub spelling: String,
    /// What stands for it in the names of other types.
    key: String,
}

pub(super) struct Types<'a> {
    ctx: &'a Context,
    layout: DataLayout,
    defined: HashSet<String>,
    pub definitions: String,
}

fn plain(spelling: impl Into<String>, key: impl Into<String>) -> CType {
    CType { spelling: spelling.into(), key: key.into() }
}

/// A type and a name, spaced as C is written.
pub(super) fn declare(spelling: &str, name: &str) -> String {
    format!("{spelling}{}{name}", if spelling.ends_with('*') { "" } else { " " })
}

impl<'a> Types<'a> {
    pub fn new(ctx: &'a Context, layout: DataLayout) -> Self {
        Self { ctx, layout, defined: HashSet::new(), definitions: String::new() }
    }

    /// The C type of a value, before or after lowering. None if C has none that is passed the same way.
    pub fn of(&mut self, ty: Type) -> Option<CType> {
        let ctx = self.ctx;
        Some(match ty.kind(ctx) {
            TypeKind::Int(1, _) => plain("bool", "i1"),
            TypeKind::Int(128, _) => plain("__int128_t", "i128"),
            TypeKind::Int(bits @ (8 | 16 | 32 | 64), _) if ty.is_unsigned_int(ctx) => {
                plain(format!("uint{bits}_t"), format!("u{bits}"))
            }
            TypeKind::Int(bits @ (8 | 16 | 32 | 64), _) => plain(format!("int{bits}_t"), format!("i{bits}")),
            TypeKind::Index => return self.of(ctx.int_type(self.layout.index_width())),
            _ if ty == Type::F16 => plain("_Float16", "f16"),
            _ if ty == Type::F32 => plain("float", "f32"),
            _ if ty == Type::F64 => plain("double", "f64"),
            TypeKind::Function(_) => plain("void *", "ptr"),
            _ if llvm::is_pointer(ctx, ty) => plain("void *", "ptr"),
            &TypeKind::Complex(part) => {
                let part = self.of(part)?;
                self.record(format!("complex_{}", part.key), "", &[format!("{} real, imaginary", part.spelling)])?
            }
            TypeKind::Vector(vector) if vector.shape.len() == 1 && !vector.is_scalable() => self.vector(ty)?,
            TypeKind::MemRef(_) | TypeKind::Tensor(_) => self.descriptor(ty)?,
            TypeKind::UnrankedMemRef { .. } | TypeKind::UnrankedTensor(_) => {
                let index = self.of(Type::INDEX)?;
                self.record(
                    "memref_unranked".into(),
                    "",
                    &[declare(&index.spelling, "rank"), "void *descriptor".into()],
                )?
            }
            _ if ArrayType::cast(ctx, ty).is_some() => self.tuple(&[ty], false)?,
            _ => {
                let record = StructType::cast(ctx, ty).filter(|record| !record.is_endless(ctx))?;
                self.tuple(record.fields(ctx), record.is_packed(ctx))?
            }
        })
    }

    /// What a function with these results returns.
    pub fn of_results(&mut self, results: &[Type]) -> Option<CType> {
        match results {
            [] => Some(plain("void", "")),
            &[only] => self.of(only),
            _ => self.tuple(results, false),
        }
    }

    fn vector(&mut self, ty: Type) -> Option<CType> {
        let (ctx, lane) = (self.ctx, ty.element(self.ctx)?);
        let (lanes, element) = (ty.element_count(ctx)?, self.of(lane)?);
        // How a longer vector is passed depends on the processor that its caller was compiled for.
        let bytes = Some(lanes * u64::from(lane.scalar_width(ctx)? / 8)).filter(|&bytes| bytes == 16)?;
        let definition =
            |name: &str| format!("typedef {} {name} __attribute__((vector_size({bytes})));", element.spelling);
        self.define(format!("vector_{lanes}_{}", element.key), definition)
    }

    fn descriptor(&mut self, ty: Type) -> Option<CType> {
        let (rank, element) = (ty.shape(self.ctx)?.len(), ty.element(self.ctx)?);
        // Halves appear as their bits, since older compilers have no type for them.
        let element = match element {
            Type::F16 => plain("uint16_t", "f16"),
            Type::BF16 => plain("uint16_t", "bf16"),
            _ => self.of(element).unwrap_or_else(|| plain("void", "void")),
        };
        let index = self.of(Type::INDEX)?.spelling;
        let mut fields = ["*allocated", "*aligned"].map(|name| declare(&element.spelling, name)).to_vec();
        fields.push(format!("{index} offset"));
        fields.extend(["sizes", "strides"].iter().filter(|_| rank > 0).map(|name| format!("{index} {name}[{rank}]")));
        self.record(format!("memref_{rank}d_{}", element.key), "", &fields)
    }

    fn tuple(&mut self, types: &[Type], packed: bool) -> Option<CType> {
        let mut key = format!("{}{}", if packed { "packed" } else { "struct" }, types.len());
        let mut fields = Vec::new();
        for (index, mut ty) in types.iter().copied().enumerate() {
            let mut name = format!("f{index}");
            key.push('_');
            while let Some(array) = ArrayType::cast(self.ctx, ty) {
                let count = array.count(self.ctx);
                let _ = (write!(name, "[{count}]"), write!(key, "{count}x"));
                ty = array.element(self.ctx);
            }
            let field = self.of(ty).filter(|_| key.len() <= LONGEST_NAME)?;
            key.push_str(&field.key);
            fields.push(declare(&field.spelling, &name));
        }
        self.record(key, if packed { "__attribute__((packed)) " } else { "" }, &fields)
    }

    fn record(&mut self, key: String, attribute: &str, fields: &[String]) -> Option<CType> {
        // An empty struct is not C, and has another size in C++.
        let fields: String =
            Some(fields).filter(|fields| !fields.is_empty())?.iter().map(|f| format!("  {f};\n")).collect();
        self.define(key, |name| format!("typedef struct {attribute}{name} {{\n{fields}}} {name};"))
    }

    /// Each definition has a guard of its own, so that one file may include several headers.
    fn define(&mut self, key: String, definition: impl FnOnce(&str) -> String) -> Option<CType> {
        let name = Some(format!("terrace_{key}")).filter(|name| name.len() <= LONGEST_NAME)?;
        if self.defined.insert(name.clone()) {
            let guard = name.to_uppercase();
            let _ = write!(self.definitions, "#ifndef {guard}\n#define {guard}\n{}\n#endif\n\n", definition(&name));
        }
        Some(CType { spelling: name, key })
    }
}

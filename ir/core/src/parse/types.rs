//! Builtin types.

use smallvec::SmallVec;

use super::Parser;
use crate::{
    Attr, AttrKind, DYNAMIC, Dims, FloatKind, MAX_INT_WIDTH, MemRefType, Result, Signedness, TensorType, Type,
    TypeKind, VectorType,
};

pub(super) type Types = SmallVec<[Type; 4]>;

const CONTAINERS: [&str; 5] = ["memref", "vector", "tensor", "complex", "tuple"];

/// The signedness and digits of `i32`, `si8` or `ui1`.
fn split_int_type(word: &str) -> Option<(Signedness, &str)> {
    let (signedness, digits) = match word.as_bytes() {
        [b'i', ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &word[2..]),
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some((signedness, digits))
}

impl<'a> Parser<'a> {
    /// Whether a type is next.
    pub fn at_type(&self) -> bool {
        matches!(self.peek(), b'(' | b'!')
            || self.peek_keyword().is_some_and(|word| {
                matches!(word, "index" | "none")
                    || CONTAINERS.contains(&word)
                    || split_int_type(word).is_some()
                    || FloatKind::from_name(word).is_some()
            })
    }

    /// Reads any type, or an alias of one.
    pub fn ty(&mut self) -> Result<Type> {
        let Some(word) = self.peek_keyword() else {
            return match self.peek() {
                b'(' => self.signature().map(|(inputs, results)| self.ctx.function_type(&inputs, &results)),
                b'!' => {
                    let (start, ty) = (self.position, self.remembered(Self::dialect_type)?);
                    self.count_expansion(start, ty.into()).map(|()| ty)
                }
                _ => Err(self.expected("a type")),
            };
        };
        let ty = match word {
            "i32" => Type::I32,
            "i64" => Type::I64,
            "f32" => Type::F32,
            "index" => Type::INDEX,
            "none" => Type::NONE,
            _ if CONTAINERS.contains(&word) => return self.remembered(Self::container_type),
            _ => self.number_type(word)?,
        };
        self.seek(self.position + word.len());
        Ok(ty)
    }

    fn number_type(&self, word: &str) -> Result<Type> {
        if let Some((signedness, digits)) = split_int_type(word) {
            return match (digits.parse().ok().filter(|&width| width <= MAX_INT_WIDTH), signedness) {
                (Some(width), Signedness::Signless) => Ok(self.ctx.int_type(width)),
                (Some(width), _) => Ok(self.ctx.intern_type(TypeKind::Int(width, signedness))),
                (None, _) => Err(self.error(format!("an integer type has at most {MAX_INT_WIDTH} bits"))),
            };
        }
        let unknown = || self.expected("a type").with_suggestion(word, CONTAINERS.into_iter().chain(["index"]));
        FloatKind::from_name(word).map(|kind| self.ctx.float_type(kind)).ok_or_else(unknown)
    }

    /// The text from here to the `>` that closes the first `<`, if that is near and nothing else comes first.
    fn bracketed_text(&self) -> Option<&'a str> {
        let mut depth = 0;
        for (length, &byte) in self.text.as_bytes()[self.position..].iter().take(200).enumerate() {
            match byte {
                b'<' => depth += 1,
                b'>' if depth == 1 => return Some(&self.text[self.position..=self.position + length]),
                b'>' if depth > 1 => depth -= 1,
                b'>' | b'\n' => break,
                b' ' | b',' | b')' if depth == 0 => break,
                _ => {}
            }
        }
        None
    }

    /// Reads a type with `read`, unless the same text has been read before.
    fn remembered(&mut self, read: fn(&mut Self) -> Result<Type>) -> Result<Type> {
        let Some(text) = self.bracketed_text().filter(|_| self.enclosing_types.is_empty()) else {
            return self.nested(read);
        };
        let end = self.position + text.len();
        if let Some(&ty) = self.seen_types.get(text) {
            self.seek(end);
            return Ok(ty);
        }
        let ty = self.nested(read)?;
        if self.previous_end == end {
            self.seen_types.insert(text, ty);
        }
        Ok(ty)
    }

    /// Reads one or more types with commas between them.
    pub fn types(&mut self) -> Result<Types> {
        self.comma_separated(Self::ty)
    }

    /// Reads any number of types with commas between them.
    pub fn optional_types(&mut self) -> Result<Types> {
        if self.at_type() { self.types() } else { Ok(Types::new()) }
    }

    /// Reads `: type`.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// Reads what follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Types> {
        if self.at("(") { self.list("(", ")", Self::ty) } else { Ok(Types::from_slice(&[self.ty()?])) }
    }

    /// Reads `-> type` or `-> (types)`, if an arrow is next.
    pub fn optional_arrow_types(&mut self) -> Result<Types> {
        Ok(self.after("->", Self::result_types)?.unwrap_or_default())
    }

    /// Reads a function type, as its inputs and its results.
    pub fn signature(&mut self) -> Result<(Types, Types)> {
        self.nested(|p| {
            let inputs = p.list("(", ")", Self::ty)?;
            p.expect("->")?;
            Ok((inputs, p.result_types()?))
        })
    }

    /// As [`Self::signature`], and also takes an alias of a function type.
    pub fn signature_or_alias(&mut self) -> Result<(Types, Types)> {
        if self.at("(") {
            return self.signature();
        }
        let (start, function) = (self.position, self.ty()?.as_function(self.ctx));
        let function =
            function.ok_or_else(|| self.error_at(start, "expected a function type, such as (i32) -> f32"))?;
        Ok((function.inputs[..].into(), function.results[..].into()))
    }

    fn container_type(&mut self) -> Result<Type> {
        let start = self.position;
        let kind = match self.keyword()? {
            "tuple" => TypeKind::Tuple(self.list("<", ">", Self::ty)?[..].into()),
            "complex" => {
                let is_part = |ty: Type, ctx: &_| ty != Type::INDEX && ty.scalar_width(ctx).is_some();
                TypeKind::Complex(self.between("<", ">", |p| p.element_type("complex number", is_part))?)
            }
            "vector" => self.between("<", ">", Self::vector_contents)?,
            "tensor" => self.between("<", ">", Self::tensor_contents)?,
            _ => self.between("<", ">", |p| p.memref_contents(start))?,
        };
        Ok(self.ctx.intern_type(kind))
    }

    fn element_type(&mut self, container: &str, allowed: fn(Type, &crate::Context) -> bool) -> Result<Type> {
        let start = self.position;
        let ty = self.ty()?;
        if !allowed(ty, self.ctx) {
            return Err(self.error_at(start, format!("a {container} cannot hold '{}'", ty.display(self.ctx))));
        }
        Ok(ty)
    }

    /// Reads a size in decimal. `0x4` is two sizes here, so this is not [`Self::integer`].
    pub fn dimension(&mut self) -> Result<i64> {
        let end = self.scan(self.position, |byte| byte.is_ascii_digit());
        if end == self.position {
            return Err(self.expected("a size"));
        }
        let size =
            self.text[self.position..end].parse().map_err(|_| self.error("this size does not fit in 63 bits"))?;
        self.seek(end);
        Ok(size)
    }

    /// Reads the `x` after a size, which the next word may follow with no space.
    pub fn dimension_separator(&mut self) -> Result<()> {
        if self.peek() != b'x' {
            return Err(self.expected("'x' after a size"));
        }
        self.seek(self.position + 1);
        Ok(())
    }

    fn allow_dimension(&self, earlier: &[i64]) -> Result<()> {
        if earlier.len() < crate::MAX_RANK {
            return Ok(());
        }
        Err(self.error(format!("this type has more than the limit of {} dimensions", crate::MAX_RANK)))
    }

    /// Reads `4x?x`, or `*x` for None.
    fn shape(&mut self) -> Result<Option<Dims>> {
        if self.eat("*") {
            return self.dimension_separator().map(|()| None);
        }
        let mut shape = Dims::new();
        while matches!(self.peek(), b'0'..=b'9' | b'?') {
            self.allow_dimension(&shape)?;
            shape.push(if self.eat("?") { DYNAMIC } else { self.dimension()? });
            self.dimension_separator()?;
        }
        Ok(Some(shape))
    }

    fn vector_contents(&mut self) -> Result<TypeKind> {
        let (mut shape, mut scalable) = (Dims::new(), SmallVec::new());
        while matches!(self.peek(), b'0'..=b'9' | b'[') {
            let start = self.position;
            self.allow_dimension(&shape)?;
            scalable.push(self.at("["));
            shape.push(if self.at("[") { self.between("[", "]", Self::dimension)? } else { self.dimension()? });
            if shape.last() == Some(&0) {
                return Err(self.error_at(start, "a vector's sizes must be at least 1"));
            }
            self.dimension_separator()?;
        }
        Ok(TypeKind::Vector(VectorType {
            shape,
            scalable,
            element: self.element_type("vector", Type::is_vector_element)?,
        }))
    }

    fn tensor_contents(&mut self) -> Result<TypeKind> {
        let shape = self.shape()?;
        let element = self.element_type("tensor", Type::is_tensor_element)?;
        Ok(match shape {
            Some(shape) => TypeKind::Tensor(TensorType { shape, element, encoding: self.after(",", Self::attr)? }),
            None if self.at(",") => return Err(self.error("an unranked tensor cannot have an encoding")),
            None => TypeKind::UnrankedTensor(element),
        })
    }

    fn memref_contents(&mut self, start: usize) -> Result<TypeKind> {
        let shape = self.shape()?;
        let element = self.element_type("memref", Type::is_memref_element)?;
        let (mut layout, mut space) = (None::<Attr>, None);
        while self.eat(",") {
            let (at, attr) = (self.position, self.attr()?);
            let layout_rank = match attr.kind(self.ctx) {
                _ if space.is_some() => return Err(self.error_at(at, "a memref's memory space must come last")),
                AttrKind::AffineMap(map) => map.dims as usize,
                AttrKind::Strided(strided) => strided.strides.len(),
                AttrKind::Int(..)
                | AttrKind::String(_)
                | AttrKind::Dictionary(_)
                | AttrKind::Dialect(_)
                | AttrKind::Opaque { .. } => {
                    space = Some(attr);
                    continue;
                }
                _ => return Err(self.error_at(at, "expected a layout or a memory space")),
            };
            let Some(shape) = &shape else { return Err(self.error_at(at, "an unranked memref cannot have a layout")) };
            if layout.replace(attr).is_some() {
                return Err(self.error_at(at, "a memref has at most one layout"));
            }
            if layout_rank != shape.len() {
                let message = format!("this memref has rank {}, but its layout has rank {layout_rank}", shape.len());
                return Err(self.error_at(start, message));
            }
        }
        Ok(match shape {
            Some(shape) => TypeKind::MemRef(MemRefType { shape, element, layout, space }),
            None => TypeKind::UnrankedMemRef { element, space },
        })
    }
}

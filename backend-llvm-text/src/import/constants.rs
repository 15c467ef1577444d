//! Reading constants. Equal ones share a number, so that each becomes one op in a function.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_dialect_llvm as llvm;
use terrace_ir::decl::{OpDef, OpType};
use terrace_ir::{ApInt, Attr, Context, DenseElements, Name, Result, Type};

use super::function::Operand;
use super::lexer::{Id, Kind};
use super::{Importer, literals};

/// How many elements a constant may have that the text does not list one by one.
pub(super) const MAX_IMPLIED_ELEMENTS: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct ConstantId(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Constant {
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// A number, or nested arrays and vectors of numbers, as the bytes of a dense attribute.
    Numbers(SmallVec<[u8; 16]>),
    /// Never of a number's type.
    Zero,
    Undef,
    Poison,
    /// The number of a symbol in the outline.
    Symbol(usize),
    Aggregate(Box<[ConstantId]>),
    /// A scalable vector of one value.
    Splat(ConstantId),
    Op {
        def: &'static OpDef,
        properties: Box<[Option<Attr>]>,
        operands: Box<[ConstantId]>,
    },
}

#[derive(Default)]
pub(super) struct Constants {
    all: Vec<Constant>,
    numbers: FxHashMap<Constant, ConstantId>,
}

impl std::ops::Index<ConstantId> for Constants {
    type Output = Constant;

    fn index(&self, id: ConstantId) -> &Constant {
        &self.all[id.0]
    }
}

impl Constants {
    pub fn add(&mut self, constant: Constant) -> ConstantId {
        *self.numbers.entry(constant).or_insert_with_key(|constant| {
            self.all.push(constant.clone());
            ConstantId(self.all.len() - 1)
        })
    }
}

impl Constant {
    pub fn integer(ctx: &Context, ty: Type, value: &ApInt) -> Self {
        let size = DenseElements::element_size_of(ctx, ty).unwrap_or(0);
        let bytes = match value.to_u64() {
            Some(small) if size <= 8 => small.to_le_bytes()[..size].into(),
            _ => {
                let mut bytes = Vec::new();
                value.write_le_bytes(size, &mut bytes);
                bytes.into()
            }
        };
        Self { ty, form: Form::Numbers(bytes) }
    }

    pub fn small(ctx: &Context, ty: Type, value: i64) -> Self {
        Self::integer(ctx, ty, &ApInt::from_i64(ty.int_width(ctx).unwrap_or(64), value))
    }

    pub fn zero(ctx: &Context, ty: Type) -> Self {
        let size = DenseElements::element_size_of(ctx, ty);
        Self { ty, form: size.map_or(Form::Zero, |size| Form::Numbers(SmallVec::from_elem(0, size))) }
    }

    pub fn is_zero(&self) -> bool {
        match &self.form {
            Form::Numbers(bytes) => bytes.iter().all(|&byte| byte == 0),
            form => *form == Form::Zero,
        }
    }

    /// The value of an integer, or of the first element of a vector of them.
    pub fn to_int(&self, ctx: &Context) -> Option<ApInt> {
        let width = self.ty.element_or_self(ctx).int_width(ctx)?;
        match &self.form {
            Form::Numbers(bytes) => Some(ApInt::from_le_bytes(width, &bytes[..width.div_ceil(8) as usize])),
            Form::Zero => Some(ApInt::zero(width)),
            _ => None,
        }
    }

    /// The attribute that holds it, if there is one.
    pub fn to_attr(&self, ctx: &Context) -> Option<Attr> {
        let bytes = match &self.form {
            Form::Numbers(bytes) if self.ty.scalar_width(ctx).is_some() => {
                return Some(ctx.scalar_from_bytes(self.ty, bytes));
            }
            Form::Numbers(bytes) => Some(bytes),
            Form::Zero => None,
            _ => return None,
        };
        let (mut shape, mut inner) = (SmallVec::<[i64; 4]>::new(), self.ty);
        while let Some(array) = llvm::ArrayType::cast(ctx, inner) {
            shape.push(array.count(ctx) as i64);
            inner = array.element(ctx);
        }
        let size = DenseElements::element_size_of(ctx, inner.element_or_self(ctx))?;
        let ty = match (inner.as_vector(ctx), bytes) {
            (Some(vector), _) if vector.is_scalable() || shape.contains(&0) => return None,
            (Some(vector), _) => ctx.vector_type(&[&shape[..], &vector.shape].concat(), vector.element),
            (None, Some(bytes)) if inner == Type::I8 && shape.len() == 1 => {
                return Some(ctx.name_from_bytes(bytes).into());
            }
            (None, _) => ctx.tensor_type(&shape, inner),
        };
        ctx.dense_from_bytes(ty, bytes.map_or_else(|| vec![0; size], |bytes| bytes.to_vec()))
    }
}

/// The number and the type of the elements of an array or a vector.
pub(super) fn sequence(ctx: &Context, ty: Type) -> Option<(u64, Type)> {
    match llvm::ArrayType::cast(ctx, ty) {
        Some(array) => Some((array.count(ctx), array.element(ctx))),
        None => ty.as_vector(ctx).map(|vector| (vector.shape[0] as u64, vector.element)),
    }
}

impl<'c> Importer<'c> {
    pub(super) fn typed_constant(&mut self) -> Result<ConstantId> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<ConstantId> {
        self.read_constant(ty).map(|constant| self.constants.add(constant))
    }

    /// The name of the symbol that a constant is the address of.
    pub(super) fn symbol_of(&self, constant: ConstantId) -> Option<Name> {
        if let Form::Symbol(symbol) = self.constants[constant].form { Some(self.names[symbol]) } else { None }
    }

    fn typed_element(&mut self) -> Result<Constant> {
        let ty = self.value_type()?;
        self.nested(|this| this.read_constant(ty))
    }

    fn read_constant(&mut self, ty: Type) -> Result<Constant> {
        let (ctx, token) = (self.ctx, self.token);
        let op = |def, properties: &[_], operands: &[_]| Form::Op {
            def,
            properties: properties.into(),
            operands: operands.into(),
        };
        let form = match token.text {
            "zeroinitializer" => return self.expect(token.text).map(|()| Constant::zero(ctx, ty)),
            "undef" => Form::Undef,
            "poison" => Form::Poison,
            "null" if llvm::is_pointer(ctx, ty) => Form::Zero,
            "none" if llvm::TokenType::cast(ctx, ty).is_some() => op(llvm::NoneToken::def(), &[], &[]),
            "[" | "{" | "<" => return self.aggregate(ty),
            "c" => return self.string_constant(ty),
            "splat" => return self.splat(ty),
            "no_cfi" => return Err(self.error_at(token.start, "the LLVM dialect has no 'no_cfi' constants")),
            "dso_local_equivalent" => {
                self.advance();
                let function = self.look_up(&self.outline.symbols, self.token)?;
                let address = self.constants.add(Constant { ty, form: Form::Symbol(function) });
                op(llvm::DsoLocalEquivalent::def(), &[Some(ctx.symbol_ref(self.names[function]))], &[address])
            }
            "blockaddress" => {
                self.advance();
                let address = self.parenthesized(Self::block_address)?;
                return Ok(Constant { ty, form: op(llvm::BlockAddress::def(), &[Some(address)], &[]) });
            }
            _ if token.kind == Kind::Global && llvm::is_pointer(ctx, ty) => {
                Form::Symbol(self.look_up(&self.outline.symbols, token)?)
            }
            _ => {
                let literal = self.eat_with(|text| number(ctx, ty, text));
                return literal.map_or_else(|| self.nested(|this| this.expression(ty)), Ok);
            }
        };
        self.advance();
        Ok(Constant { ty, form })
    }

    fn block_address(&mut self) -> Result<Attr> {
        let function = self.expect_kind(Kind::Global, "a function")?;
        let function = self.look_up(&self.outline.symbols, function)?;
        self.expect(",")?;
        let label = self.expect_kind(Kind::Local, "a block")?;
        let tags = self.block_tags.entry(function).or_default();
        let next = tags.len() as u64 + 1;
        let tag = tags.entry(label.id()).or_insert(BlockTag { number: next, label, is_placed: false }).number;
        let tag = llvm::BlockTagAttr(llvm::BlockTagAttr::get(self.ctx, tag));
        Ok(llvm::BlockAddressAttr::get(self.ctx, self.names[function], tag))
    }

    fn mismatch(&self, start: usize, ty: Type) -> terrace_ir::Diagnostic {
        self.error_at(start, format!("this constant does not have the type '{}'", ty.display(self.ctx)))
    }

    fn string_constant(&mut self, ty: Type) -> Result<Constant> {
        let (start, bytes) = (self.advance().start, self.expect_kind(Kind::String, "a string")?.bytes());
        if ty != llvm::ArrayType::get(self.ctx, bytes.len() as u64, Type::I8) {
            return Err(self.mismatch(start, ty).with_help(format!("the string has {} bytes", bytes.len())));
        }
        let text = Constant { ty, form: Form::Numbers(bytes[..].into()) };
        Ok(if text.is_zero() { Constant { ty, form: Form::Zero } } else { text })
    }

    fn splat(&mut self, ty: Type) -> Result<Constant> {
        let (start, element) = (self.advance().start, self.parenthesized(Self::typed_element)?);
        let vector = ty.as_vector(self.ctx).filter(|vector| vector.element == element.ty);
        let vector = vector.ok_or_else(|| self.mismatch(start, ty))?;
        if vector.shape[0] as u64 > MAX_IMPLIED_ELEMENTS {
            return Err(self.error_at(start, format!("a splat can have at most {MAX_IMPLIED_ELEMENTS} elements")));
        }
        if vector.is_scalable() && !element.is_zero() {
            return Ok(Constant { ty, form: Form::Splat(self.constants.add(element)) });
        }
        Ok(self.join(ty, vec![element; vector.shape[0] as usize]))
    }

    fn aggregate(&mut self, ty: Type) -> Result<Constant> {
        let (ctx, start) = (self.ctx, self.token.start);
        let are = |elements: &[Constant], (count, element)| {
            elements.len() as u64 == count && elements.iter().all(|constant| constant.ty == element)
        };
        let (elements, fits) = if self.at("{") || self.at("<") && self.peek().text == "{" {
            let (fields, packed) = self.struct_body(Self::typed_element)?;
            let record = llvm::StructType::cast(ctx, ty).filter(|record| record.is_packed(ctx) == packed);
            let fits = record.is_some_and(|record| fields.iter().map(|field| &field.ty).eq(record.fields(ctx)));
            (fields, fits)
        } else {
            let (open, close) = if ty.as_vector(ctx).is_some() { ("<", ">") } else { ("[", "]") };
            let elements = self.list(open, close, Self::typed_element)?;
            let fits = sequence(ctx, ty).is_some_and(|wanted| are(&elements, wanted));
            (elements, fits && !ty.is_scalable(ctx))
        };
        if fits { Ok(self.join(ty, elements)) } else { Err(self.mismatch(start, ty)) }
    }

    /// The simplest form of the aggregate that has these members.
    fn join(&mut self, ty: Type, members: Vec<Constant>) -> Constant {
        let all = |form: Form| members.iter().all(|member| member.form == form);
        let numbers = || {
            sequence(self.ctx, ty)?;
            members.iter().try_fold(SmallVec::new(), |mut all, member| {
                let Form::Numbers(bytes) = &member.form else { return None };
                all.extend_from_slice(bytes);
                Some(all)
            })
        };
        let form = if members.iter().all(Constant::is_zero) {
            Form::Zero
        } else if all(Form::Undef) || all(Form::Poison) {
            members[0].form.clone()
        } else if let Some(bytes) = numbers() {
            Form::Numbers(bytes)
        } else {
            Form::Aggregate(members.into_iter().map(|member| self.constants.add(member)).collect())
        };
        Constant { ty, form }
    }

    /// An operation on constants, which is written like an instruction with its operands in parentheses.
    fn expression(&mut self, ty: Type) -> Result<Constant> {
        let start = self.token.start;
        let Some(instruction) = self.computation(true)? else {
            return Err(self.expected(&format!("a value of the type '{}'", ty.display(self.ctx))));
        };
        let constant = |operand: &Operand| if let Operand::Constant(id) = *operand { Some(id) } else { None };
        let operands: Option<Box<[_]>> = instruction.operands.iter().map(constant).collect();
        let operands = operands.ok_or_else(|| self.error_at(start, "a constant can only be made of constants"))?;
        let (def, first) = (instruction.state.def, &self.constants[operands[0]]);
        if instruction.state.result_types[..] != [ty] {
            return Err(self.mismatch(start, ty));
        }
        // LLVM drops casts to the same type, and offsets of zero.
        let is_identity = def == llvm::Bitcast::def() || def == llvm::Gep::def() && instruction.is_zero_offset;
        if is_identity && first.ty == ty {
            return Ok(first.clone());
        }
        Ok(Constant { ty, form: Form::Op { def, properties: instruction.state.properties[..].into(), operands } })
    }
}

fn number(ctx: &Context, ty: Type, text: &str) -> Option<Constant> {
    if let Some(width) = ty.int_width(ctx) {
        return literals::integer(text, width).map(|value| Constant::integer(ctx, ty, &value));
    }
    let bits = literals::float(text, ty.float_kind(ctx)?)?.bits().to_le_bytes();
    Some(Constant { ty, form: Form::Numbers(bits[..DenseElements::element_size_of(ctx, ty)?].into()) })
}

/// A block whose address is taken.
pub(super) struct BlockTag<'c> {
    pub number: u64,
    /// Where that first happens.
    pub label: super::lexer::Token<'c>,
    pub is_placed: bool,
}

/// The tagged blocks of each function, by its number in the outline.
pub(super) type BlockTags<'c> = FxHashMap<usize, FxHashMap<Id<'c>, BlockTag<'c>>>;

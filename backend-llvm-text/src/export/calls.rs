//! Calls of functions and of inline assembly.

use terrace_dialect_llvm::{self as llvm, AsmDialect, CConv, FuncType, TailCall};
use terrace_ir::function::dictionary_at;
use terrace_ir::{Name, Op, Value};

use super::Writer;

impl Writer<'_> {
    pub(super) fn convention(&mut self, convention: CConv) {
        if convention != CConv::C {
            write!(self, " cc {}", convention as u32);
        }
    }

    fn call_keyword(&mut self, kind: TailCall) {
        if kind != TailCall::None {
            write!(self, "{} ", kind.keyword());
        }
        self.put("call");
    }

    /// The attributes and the type of the result, or the whole type of a variadic callee.
    pub(super) fn call_type(&mut self, op: Op, variadic: Option<FuncType>) {
        self.call_type_in(0, op, variadic);
    }

    /// The same for a callee in this address space.
    fn call_type_in(&mut self, space: i64, op: Op, variadic: Option<FuncType>) {
        self.parameter_attributes(dictionary_at(self.ctx, self.body, op, "res_attrs", 0));
        self.address_space(space);
        self.put(" ");
        match variadic.map(|ty| ty.0).or_else(|| Some(self.body.type_of(self.body.results(op).next()?))) {
            Some(ty) => self.ty(ty),
            None => self.put("void"),
        }
        self.put(" ");
    }

    /// An argument, with the attributes that the op's list `attrs` has at `index`.
    pub(super) fn argument(&mut self, op: Op, attrs: &str, index: usize, value: Value) {
        self.ty(self.body.type_of(value));
        self.parameter_attributes(dictionary_at(self.ctx, self.body, op, attrs, index));
        self.put(" ");
        self.value(value);
    }

    pub(super) fn arguments(&mut self, op: Op, attrs: &str, values: &[Value]) {
        self.list("(", values.iter().enumerate(), ")", |w, (index, &value)| w.argument(op, attrs, index, value));
    }

    pub(super) fn bundles(&mut self, op: Op) {
        let mut bundles = llvm::operand_bundles(self.ctx, self.body, op).peekable();
        if bundles.peek().is_some() {
            self.list(" [ ", bundles, " ]", |w, (tag, values)| {
                w.string(tag.as_bytes(w.ctx));
                w.list("(", values.iter().copied(), ")", Self::typed_value);
            });
        }
    }

    /// From the result's type to the operand bundles.
    fn call_site(&mut self, op: Op, callee: Option<Name>, variadic: Option<FuncType>, arguments: &[Value]) {
        let (ctx, body, symbols) = (self.ctx, self.body, &self.shared.symbols);
        // With typed pointers, a call does not say that its callee is variadic.
        let known_type = || match callee {
            Some(name) => {
                Some(symbols.body().cast::<llvm::Func>(symbols.get(name)?)?.function_type(ctx, symbols.body()))
            }
            None => FuncType::cast(ctx, llvm::pointee(ctx, body.type_of(body.operand(op, 0)))?),
        };
        let pointer = callee.is_none().then(|| llvm::PointerType(body.type_of(body.operand(op, 0))));
        let space = pointer.map_or(0, |pointer| pointer.address_space(ctx).into());
        self.call_type_in(space, op, variadic.or_else(known_type).filter(|ty| ty.is_variadic(ctx)));
        match callee {
            Some(name) => self.symbol(name),
            None => self.value(body.operand(op, 0)),
        }
        self.arguments(op, "arg_attrs", arguments);
        self.function_attributes(op);
        self.bundles(op);
    }

    pub(super) fn call(&mut self, op: llvm::Call) {
        let (ctx, body) = (self.ctx, self.body);
        self.call_keyword(op.tail_call(ctx, body));
        self.flags(op.0);
        self.convention(op.cconv(ctx, body));
        self.call_site(op.0, op.callee(ctx, body), op.var_callee_type(ctx, body), op.arguments(body));
    }

    pub(super) fn invoke(&mut self, op: llvm::Invoke) {
        let (ctx, body) = (self.ctx, self.body);
        self.put("invoke");
        self.convention(op.cconv(ctx, body));
        self.call_site(op.0, op.callee(ctx, body), op.var_callee_type(ctx, body), op.arguments(body));
        for (index, word) in [" to ", " unwind "].into_iter().enumerate() {
            self.put(word);
            self.successor(op.0, index);
        }
    }

    pub(super) fn inline_asm(&mut self, op: llvm::InlineAsm) {
        let (ctx, body) = (self.ctx, self.body);
        self.call_keyword(op.tail_call_kind(ctx, body));
        self.call_type(op.0, None);
        self.put("asm");
        self.put_if(op.has_side_effects(ctx, body), " sideeffect");
        self.put_if(op.is_align_stack(ctx, body), " alignstack");
        self.put_if(op.asm_dialect(ctx, body) == Some(AsmDialect::Intel), " inteldialect");
        let texts = [op.asm_string(ctx, body), op.constraints(ctx, body)];
        self.list(" ", texts.map(|text| text.as_bytes(ctx)), "", Self::string);
        self.arguments(op.0, "operand_attrs", op.operands(body));
    }
}

//! Calls of intrinsics, and their declarations.

use smallvec::SmallVec;
use terrace_dialect_llvm::intr::{self, Intrinsic, Overload};
use terrace_dialect_llvm::{self as llvm, FloatExceptions, RoundingMode};
use terrace_ir::decl::values::decode_verified;
use terrace_ir::{ApInt, Attr, Context, Op, Type, Value};

use super::Writer;
use super::constants::Constant;
use super::metadata::Node;
use super::text::push_symbol;

pub(super) enum Argument<'a> {
    /// The operand with this number.
    Operand(usize),
    /// A pointer operand and its alignment.
    Aligned(usize, i64),
    Constant(Constant<'a>, Type),
    /// A string as metadata.
    Word(String),
    Node(Node),
}

/// A call of an intrinsic.
pub(super) struct Call<'a> {
    /// Without `llvm.` and the overloaded types.
    pub name: &'a str,
    pub overloads: &'static [Overload],
    pub arguments: SmallVec<[Argument<'a>; 4]>,
    pub result: Option<Type>,
}

/// The intrinsics without overloads among those that take any number of arguments.
const VARIADIC: [&str; 2] = ["llvm.localescape", "llvm.experimental.stackmap"];

impl<'a> Writer<'a> {
    /// Whether the call for an intrinsic op has a result. `coro.end` lost its own in LLVM 22.
    pub(super) fn has_result(&self, op: Op) -> bool {
        !(self.body.is::<intr::CoroEnd>(op) && self.version >= 22) && self.result_type(op).is_some()
    }

    fn result_type(&self, op: Op) -> Option<Type> {
        self.body.results(op).next().map(|result| self.body.type_of(result)).filter(|&ty| !llvm::is_void(self.ctx, ty))
    }

    fn immediate(&mut self, name: &str, value: Attr) -> Argument<'a> {
        let ctx: &'a Context = self.ctx;
        match (name, value.ty(ctx)) {
            ("roundingmode", _) => {
                Argument::Word(format!("round.{}", decode_verified::<RoundingMode>(ctx, Some(value)).keyword()))
            }
            ("fpExceptionBehavior", _) => {
                Argument::Word(format!("fpexcept.{}", decode_verified::<FloatExceptions>(ctx, Some(value)).keyword()))
            }
            (_, Some(ty)) => Argument::Constant(self.attr_constant(value, ty), ty),
            (_, None) => Argument::Node(Node::Attr(ctx.array(&[value]))),
        }
    }

    /// The op that gives a pointer, looking through casts between typed pointers.
    fn source(&self, pointer: Value) -> Option<Op> {
        let step = |&op: &Op| self.body.defining_op(self.body.cast::<llvm::Bitcast>(op)?.arg(self.body));
        std::iter::successors(self.body.defining_op(pointer), step).take(16).last()
    }

    /// Returns false for a hint that LLVM has no place for.
    pub(super) fn intrinsic(&mut self, op: Op) -> bool {
        let (ctx, body, def) = (self.ctx, self.body, self.body.def(op));
        let Some(intrinsic) = def.interface::<Intrinsic>() else { return false };
        let count = if body.is::<intr::Assume>(op) { 1 } else { body.operands(op).len() };
        let (name, overloads, arguments) =
            (intrinsic.name(def), intrinsic.overloads, (0..count).map(Argument::Operand).collect());
        let mut call =
            Call { name, overloads, arguments, result: self.result_type(op).filter(|_| self.has_result(op)) };
        for (index, name) in intrinsic.immediates.iter().enumerate() {
            let Some(value) = body.attr(ctx, op, name) else { continue };
            call.arguments.insert(intrinsic.immediates_at.unwrap_or(count) + index, self.immediate(name, value));
        }
        match name {
            "masked.load" | "masked.gather" | "masked.store" | "masked.scatter" => {
                call.arguments
                    .extend(call.result.filter(|_| count == 2).map(|ty| Argument::Constant(Constant::Poison, ty)));
                if let (22.., Some(at)) = (self.version, intrinsic.immediates_at) {
                    let alignment = body.attr(ctx, op, "alignment").and_then(|bytes| bytes.as_i64(ctx));
                    call.arguments.remove(at);
                    call.arguments[at - 1] = Argument::Aligned(at - 1, alignment.unwrap_or(0));
                }
            }
            "matrix.column.major.load" | "matrix.column.major.store" => {
                let matrix = call.result.unwrap_or_else(|| body.type_of(body.operand(op, 0)));
                let alignment = llvm::DataLayout::default().abi_alignment(ctx, matrix.element_or_self(ctx));
                call.arguments[count - 2] = Argument::Aligned(count - 2, alignment as i64);
            }
            "lifetime.start" | "lifetime.end" => {
                if !self.source(body.operand(op, 0)).is_some_and(|source| body.is::<llvm::Alloca>(source)) {
                    return false;
                } else if self.version < 22 {
                    call.arguments.insert(0, Argument::Constant(Constant::Int(ApInt::all_ones(64)), Type::I64));
                    call.overloads = &[Overload::Argument(1)];
                }
            }
            _ => {}
        }
        self.adapt_to_version(&mut call);
        self.intrinsic_call(op, call);
        true
    }

    pub(super) fn call_intrinsic(&mut self, op: llvm::CallIntrinsic) {
        let (ctx, body) = (self.ctx, self.body);
        let name = op.intrin(ctx, body).as_str(ctx);
        let variadic = VARIADIC.iter().position(|&known| known == name).map(|index| {
            let fixed = &[Type::I64, Type::I32][..2 * index];
            llvm::FuncType(llvm::FuncType::get(ctx, llvm::VoidType::get(ctx), fixed, true))
        });
        self.put("call");
        self.flags(op.0);
        self.call_type(op.0, variadic);
        // Only LLVM knows which types belong in the name. From version 19 it works them out for an undeclared intrinsic.
        if self.version < 19 {
            self.declare(name, name, variadic.unwrap_or_else(|| self.signature(op.0, &body.types_of(op.args(body)))));
        }
        push_symbol(&mut self.out, '@', name.as_bytes());
        self.arguments(op.0, "arg_attrs", op.args(body));
        self.bundles(op.0);
    }

    fn signature(&self, op: Op, params: &[Type]) -> llvm::FuncType {
        llvm::FuncType(llvm::FuncType::of(self.ctx, self.result_type(op), params))
    }

    pub(super) fn declare(&mut self, stem: &str, name: &str, ty: llvm::FuncType) {
        if !self.declared.insert(name.into()) {
            return;
        }
        let declaration = self.substitute(stem, name, ty).unwrap_or_else(|| {
            self.capture(|w| {
                w.list("\ndeclare ", [ty.result(w.ctx)], " ", Self::ty);
                push_symbol(&mut w.out, '@', name.as_bytes());
                w.parameters(ty, |w, _, ty| w.ty(ty));
                w.put("\n");
            })
        });
        self.piece.declarations.push((name.into(), declaration));
    }

    fn intrinsic_call(&mut self, op: Op, call: Call<'a>) {
        let (ctx, body) = (self.ctx, self.body);
        let types = call.arguments.iter().map(|argument| match *argument {
            Argument::Operand(index) | Argument::Aligned(index, _) => body.type_of(body.operand(op, index)),
            Argument::Constant(_, ty) => ty,
            Argument::Word(_) | Argument::Node(_) => llvm::MetadataType::get(ctx),
        });
        let types: SmallVec<[Type; 4]> = types.collect();
        let mut name = [if self.lacks(call.name) { "terrace." } else { "llvm." }, call.name].concat();
        for &overload in call.overloads {
            let ty = match overload {
                Overload::Result => call.result,
                Overload::ResultField(field) => call.result.and_then(|ty| llvm::member_type(ctx, ty, &[field.into()])),
                Overload::Argument(index) => types.get(usize::from(index)).copied(),
            };
            name.push('.');
            self.mangle(ty.unwrap_or(Type::NONE), &mut name);
        }
        if !self.declared.contains(&name) {
            self.declare(call.name, &name, llvm::FuncType(llvm::FuncType::of(ctx, call.result, &types)));
        }
        self.put("call");
        self.flags(op);
        if call.result.is_some() {
            self.call_type(op, None)
        } else {
            self.put(" void ")
        }
        push_symbol(&mut self.out, '@', name.as_bytes());
        self.list("(", call.arguments, ")", |w, argument| match argument {
            Argument::Operand(index) => w.argument(op, "arg_attrs", index, body.operand(op, index)),
            Argument::Aligned(index, alignment) => {
                w.ty(body.type_of(body.operand(op, index)));
                w.align("", Some(alignment));
                w.list(" ", [body.operand(op, index)], "", Self::value);
            }
            Argument::Constant(constant, ty) => w.typed_constant(&constant, ty),
            Argument::Word(word) => write!(w, "metadata !\"{word}\""),
            Argument::Node(node) => w.list("metadata ", [node], "", Self::node),
        });
        self.bundles(op);
    }
}

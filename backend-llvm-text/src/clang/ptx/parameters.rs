//! LLVM gives a GPU function's parameter the size that it has in memory, but lays odd integers out in it as if they
//! filled registers. So such parameters and results are passed as their bytes.

use terrace_dialect_llvm::{self as llvm, ArrayType, DataLayout, FuncType, PointerType, build};
use terrace_ir::{Body, Builder, Context, InsertPoint, Name, Op, Type, Value};

use crate::export::any_part;

struct Carrier<'a> {
    ctx: &'a Context,
    layout: &'a DataLayout,
}

impl Carrier<'_> {
    /// The array that stands for the type, if it needs one.
    fn of(&self, ty: Type) -> Option<Type> {
        let ctx = self.ctx;
        let is_odd = |part: Type| {
            let bits = part.element_or_self(ctx).int_width(ctx);
            part != Type::I1 && bits.is_some_and(|bits| !matches!(bits, 8 | 16 | 32 | 64 | 128))
        };
        any_part(ctx, ty, &is_odd).then(|| ArrayType::get(ctx, self.layout.store_size(ctx, ty), Type::I8))
    }

    /// Goes through memory from `real` to its bytes, or back. Returns the store, and the new value.
    fn recast(&self, b: &mut Builder<'_>, value: Value, to: Type, real: Type) -> (Op, Value) {
        let entry = b.entry_block(b.regions(b.root())[0]).expect("a function that has values has a block");
        let (pointer, start) = (PointerType::in_space(self.ctx, 0), InsertPoint::start(b, entry));
        let cell = b.at(start, |b| {
            let one = build::int(b, Type::I32, 1);
            build::alloca(b, pointer, real, one, None)
        });
        (llvm::Store::build(b, value, cell).0, llvm::Load::emit(b, to, cell))
    }

    fn receive(&self, b: &mut Builder<'_>, value: Value) {
        let real = b.type_of(value);
        if let Some(carrier) = self.of(real) {
            b.set_type(value, carrier);
            let (store, loaded) = self.recast(b, value, real, real);
            b.replace_uses_if(value, loaded, |_, it| it.op != store);
        }
    }

    fn send_operands(&self, b: &mut Builder<'_>, op: Op) {
        b.move_before(op);
        for index in 0..b.operands(op).len() {
            let (value, real) = (b.operand(op, index), b.type_of(b.operand(op, index)));
            if let Some(carrier) = self.of(real) {
                let (_, bytes) = self.recast(b, value, carrier, real);
                b.set_operand(op, index, bytes);
            }
        }
    }

    /// Drops the attributes of the parameters or results that become bytes, such as how an integer is extended.
    fn forget_attributes(&self, body: &mut Body, op: Op, name: &str, types: &[Type]) {
        let ctx = self.ctx;
        if let Some(all) = body.attr(ctx, op, name).and_then(|all| all.as_array(ctx)) {
            let kept = all.iter().zip(types).map(|(&own, &ty)| self.of(ty).map_or(own, |_| ctx.dictionary([])));
            body.set_attr(ctx, op, name, Some(ctx.array(&kept.collect::<Vec<_>>())));
        }
    }

    fn call(&self, b: &mut Builder<'_>, call: llvm::Call) {
        let arguments = &call.callee_operands(b)[usize::from(call.callee(self.ctx, b).is_none())..];
        let types: Vec<_> = arguments.iter().map(|&argument| b.type_of(argument)).collect();
        self.forget_attributes(b, call.0, "arg_attrs", &types);
        self.send_operands(b, call.0);
        if let Some(result) = call.result(b) {
            let ty = b.type_of(result);
            self.forget_attributes(b, call.0, "res_attrs", &[ty]);
            b.move_after(call);
            self.receive(b, result);
        }
    }

    fn function(&self, b: &mut Builder<'_>, imports: &[Name]) {
        let (ctx, function, ops) = (self.ctx, llvm::Func(b.root()), b.nested_ops(b.root()));
        let Some(entry) = b.entry_block(function.body(b)) else { return };
        let (old, passed) = (function.function_type(ctx, b), |ty: Type| self.of(ty).unwrap_or(ty));
        let parameters: Vec<_> = old.params(ctx).iter().copied().map(passed).collect();
        let new = FuncType::get(ctx, passed(old.result(ctx)), &parameters, old.is_variadic(ctx));
        function.set_function_type(ctx, b, FuncType(new));
        self.forget_attributes(b, function.0, "arg_attrs", old.params(ctx));
        self.forget_attributes(b, function.0, "res_attrs", old.results(ctx));
        b.move_to_start(entry);
        b.arguments(entry).to_vec().into_iter().for_each(|argument| self.receive(b, argument));
        for op in ops {
            match b.cast::<llvm::Call>(op) {
                Some(call) if !call.callee(ctx, b).is_some_and(|name| imports.contains(&name)) => self.call(b, call),
                None if b.is::<llvm::Return>(op) => self.send_operands(b, op),
                _ => {}
            }
        }
    }
}

/// Rewrites the function that the builder is in. `imports` are the callees that keep their types.
pub(super) fn pass_as_bytes(b: &mut Builder<'_>, layout: &DataLayout, imports: &[Name]) {
    Carrier { ctx: b.ctx, layout }.function(b, imports);
}

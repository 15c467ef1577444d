//! Makes the functions that C can see take and return structs as C does.
//!
//! LLVM passes each field of a struct on its own, and leaves C's rules to the front end; both back ends follow it. So
//! this rewrites signatures and calls into what a C compiler would have written. Rewriting those again changes nothing
//! that a caller could see.

mod classify;

use std::collections::HashSet;

use terrace_dialect_llvm::linking::{Architecture, export_of};
use terrace_dialect_llvm::{
    ArrayType, Call, DataLayout, Func, FuncType, GepFlags, GepIndex, Invoke, Load, PointerType, Return, Store,
    StructType, Undef, build,
};
use terrace_ir::function::{dictionary_at, is_declaration};
use terrace_ir::{Attr, Block, Body, Builder, Context, InsertPoint, Name, Op, Result, Type, Value};

use self::classify::{Classifier, Passing, Stated, is_aggregate};
use super::library::top_level;

/// A parameter's or a result's type, and its attributes.
type Declared = (Type, Option<Attr>);

/// A signature as it was, and as C has it.
struct Convention {
    result: Option<(Type, Passing)>,
    parameters: Vec<(Type, Passing)>,
    new_result: Option<Declared>,
    new_parameters: Vec<Declared>,
}

struct Rewriter<'a> {
    ctx: &'a Context,
    layout: DataLayout,
    architecture: Architecture,
    pointer: Type,
    /// The functions that keep their signatures: the variadic ones, and those that only this module's calls reach.
    kept: HashSet<Name>,
}

pub(super) fn apply(ctx: &Context, module: &mut Body, architecture: Architecture) -> Result<()> {
    let mut addressed = HashSet::new();
    module.walk_deep(&mut |body, op| {
        if !body.is::<Call>(op) && !body.is::<Invoke>(op) {
            addressed.extend(body.properties(op).iter().flatten().filter_map(|attr| attr.as_symbol(ctx)));
        }
    });
    let functions: Vec<Func> = top_level(module).into_iter().filter_map(|op| module.cast(op)).collect();
    let kept = functions.iter().filter_map(|function| {
        let name = function.sym_name(ctx, module);
        let is_seen = is_declaration(module, function.0) || export_of(ctx, module, function.0).is_some();
        let is_special = function.function_type(ctx, module).is_variadic(ctx) || name.as_str(ctx).starts_with("llvm.");
        (is_special || !is_seen && !addressed.contains(&name)).then_some(name)
    });
    let (layout, pointer) = (DataLayout::of(ctx, module), PointerType::opaque(ctx));
    let rewriter = Rewriter { ctx, layout, architecture, pointer, kept: kept.collect() };
    functions.into_iter().try_for_each(|function| module.edit_inner(function, |body| rewriter.function(body)))
}

impl Rewriter<'_> {
    fn function(&self, body: &mut Body) -> Result<()> {
        let (ctx, function) = (self.ctx, Func(body.root()));
        let (ops, entry) = (body.nested_ops(function.0), body.entry_block(function.body(body)));
        let b = &mut Builder::new(ctx, body);
        let changes = |callee: Option<Name>| callee.is_none_or(|name| !self.kept.contains(&name));
        for &op in &ops {
            if let Some(call) = b.cast::<Call>(op).filter(|call| changes(call.callee(ctx, b))) {
                entry.into_iter().for_each(|entry| self.call(b, call, entry));
            } else if let Some(invoke) = b.cast::<Invoke>(op).filter(|invoke| changes(invoke.callee(ctx, b))) {
                let mut types = b.types_of(invoke.arguments(b)).into_iter().chain(b.result_types(op));
                if types.any(|ty| is_aggregate(ctx, ty)) {
                    return Err(b.error(op, "passes a struct to or from C, which only 'llvm.call' can do"));
                }
            }
        }
        let (inputs, results) = function.signature(ctx, b);
        let Some(convention) =
            self.convention(b, function.0, inputs, results).filter(|_| changes(Some(function.sym_name(ctx, b))))
        else {
            return Ok(());
        };
        let types: Vec<Type> = convention.new_parameters.iter().map(|&(ty, _)| ty).collect();
        let ty = FuncType::of(ctx, convention.new_result.map(|(ty, _)| ty), &types);
        function.set_function_type(ctx, b, FuncType(ty));
        self.set_attributes(b, function.0, &convention);
        if let Some(entry) = entry {
            let result_pointer = self.receive(b, entry, &convention);
            let returns: Vec<Op> = ops.into_iter().filter(|&op| b.is_live(op) && b.is::<Return>(op)).collect();
            returns.into_iter().for_each(|op| self.give_result(b, op, entry, &convention, result_pointer));
        }
        Ok(())
    }

    /// None if C passes these types as LLVM does. `op` is the function or the call, which has the attributes.
    fn convention(&self, body: &Body, op: Op, inputs: &[Type], results: &[Type]) -> Option<Convention> {
        let ctx = self.ctx;
        if !inputs.iter().chain(results).any(|&ty| ty == Type::I1 || is_aggregate(ctx, ty)) {
            return None;
        }
        let with = |attrs: Option<Attr>, name: &str, value| {
            let old = attrs.and_then(|attrs| attrs.as_dictionary(ctx)).unwrap_or_default().iter().copied();
            Some(ctx.dictionary(old.filter(|(own, _)| own.as_str(ctx) != name).chain([(ctx.name(name), value)])))
        };
        // C's `bool` is a whole byte.
        let unchanged = |ty, attrs| (ty, if ty == Type::I1 { with(attrs, "llvm.zeroext", Attr::UNIT) } else { attrs });

        let mut classifier = Classifier::new(ctx, &self.layout, self.architecture);
        let result = results.first().map(|&ty| (ty, classifier.result(ty)));
        let mut new = Convention { result, parameters: Vec::new(), new_result: None, new_parameters: Vec::new() };
        match &new.result {
            None => {}
            Some((ty, Passing::Unchanged)) => {
                new.new_result = Some(unchanged(*ty, dictionary_at(ctx, body, op, "res_attrs", 0)));
            }
            Some((_, Passing::Pieces { pieces, .. })) => {
                new.new_result = Some((StructType::literal(ctx, pieces), None))
            }
            Some((ty, _)) => new.new_parameters.push((self.pointer, with(None, "llvm.sret", ctx.type_attr(*ty)))),
        }
        for (index, &ty) in inputs.iter().enumerate() {
            let attrs = dictionary_at(ctx, body, op, "arg_attrs", index);
            let stated = match ["llvm.byval", "llvm.sret"].map(|name| attrs?.entry(ctx, name)?.as_type(ctx)) {
                [Some(copied), _] => Stated::ByValue(copied),
                [_, Some(_)] => Stated::ResultPointer,
                _ => Stated::Nothing,
            };
            let passing = classifier.parameter(ty, stated);
            match &passing {
                Passing::Unchanged => new.new_parameters.push(unchanged(ty, attrs)),
                Passing::Pieces { dummies, pieces } => {
                    new.new_parameters.extend(dummies.iter().chain(pieces).map(|&piece| (piece, None)));
                }
                Passing::OnStack { gap } => {
                    let copied = ctx.type_attr(self.words(gap + self.layout.size(ctx, ty)));
                    new.new_parameters.push((self.pointer, with(None, "llvm.byval", copied)));
                }
                Passing::Indirect => new.new_parameters.push((self.pointer, None)),
            }
            new.parameters.push((ty, passing));
        }
        Some(new)
    }

    fn set_attributes(&self, body: &mut Body, op: Op, convention: &Convention) {
        let ctx = self.ctx;
        for (name, list) in
            [("arg_attrs", &convention.new_parameters[..]), ("res_attrs", convention.new_result.as_slice())]
        {
            let dictionaries = list.iter().map(|(_, attrs)| attrs.unwrap_or_else(|| ctx.dictionary([])));
            body.set_attr(ctx, op, name, Some(ctx.array(&Vec::from_iter(dictionaries))));
        }
    }

    /// Gives the entry block its new arguments. Returns the place for the result, if that is one of them.
    fn receive(&self, b: &mut Builder<'_>, entry: Block, convention: &Convention) -> Option<Value> {
        let (old, loc) = (b.take_arguments(entry), b.loc(b.root()));
        let new: Vec<Value> = convention.new_parameters.iter().map(|&(ty, _)| b.add_argument(entry, ty, loc)).collect();
        let mut new = new.into_iter();
        let result_pointer =
            convention.result.as_ref().filter(|(_, how)| *how == Passing::Indirect).and_then(|_| new.next());
        b.loc = loc;
        b.move_to_start(entry);
        for ((old, _), (ty, passing)) in old.into_iter().zip(&convention.parameters) {
            let mut next = || new.next().expect("each parameter has its arguments");
            let value = match passing {
                Passing::Unchanged => next(),
                Passing::Pieces { dummies, pieces } => {
                    let values: Vec<Value> = dummies.iter().chain(pieces).map(|_| next()).collect();
                    let packed = build::pack(b, &values[dummies.len()..]);
                    self.reinterpret(b, entry, packed, *ty)
                }
                Passing::OnStack { gap } => {
                    let address = skip(b, next(), *gap);
                    load(b, *ty, address)
                }
                Passing::Indirect => load(b, *ty, next()),
            };
            b.replace_all_uses(old, value);
        }
        result_pointer
    }

    fn give_result(&self, b: &mut Builder<'_>, op: Op, entry: Block, convention: &Convention, place: Option<Value>) {
        let Some(&value) = b.operands(op).first() else { return };
        b.loc = b.loc(op);
        b.move_before(op);
        place.into_iter().for_each(|place| store(b, value, place));
        let returned = convention.new_result.map(|(ty, _)| self.reinterpret(b, entry, value, ty));
        b.set_operands(op, returned.as_slice());
    }

    fn call(&self, b: &mut Builder<'_>, call: Call, entry: Block) {
        let (ctx, old) = (self.ctx, call.arguments(b).to_vec());
        let convention = self.convention(b, call.0, &b.types_of(&old), &b.result_types(call.0));
        let Some(convention) = convention.filter(|_| call.var_callee_type(ctx, b).is_none()) else { return };
        b.loc = b.loc(call);
        b.move_before(call);
        let indirect_result = convention.result.as_ref().filter(|(_, passing)| *passing == Passing::Indirect);
        let result_pointer = indirect_result.map(|&(ty, _)| self.slot(b, entry, self.layout.size(ctx, ty)));
        let mut arguments = Vec::from_iter(result_pointer);
        for (value, (ty, passing)) in old.into_iter().zip(&convention.parameters) {
            let mut copy = |gap| {
                let slot = self.slot(b, entry, gap + self.layout.size(ctx, *ty));
                let address = skip(b, slot, gap);
                store(b, value, address);
                slot
            };
            match passing {
                Passing::Unchanged => arguments.push(value),
                Passing::OnStack { gap } => arguments.push(copy(*gap)),
                Passing::Indirect => arguments.push(copy(0)),
                Passing::Pieces { dummies, pieces } => {
                    arguments.extend(dummies.iter().map(|&dummy| Undef::emit(b, dummy)));
                    let packed = self.reinterpret(b, entry, value, StructType::literal(ctx, pieces));
                    arguments.extend((0..pieces.len()).map(|index| build::extract_value(b, packed, &[index as i64])));
                }
            }
        }
        let result = convention.new_result.map(|(ty, _)| ty);
        let new = match call.callee(ctx, b) {
            Some(callee) => build::call(b, callee, result, &arguments),
            None => {
                let callee = b.operand(call.0, 0);
                build::call_indirect(b, callee, result, &arguments)
            }
        };
        let calling = call.cconv(ctx, b);
        new.set_cconv(ctx, b, calling);
        self.set_attributes(b, new.0, &convention);
        let result = convention.result.and_then(|(ty, _)| match result_pointer {
            Some(place) => Some(load(b, ty, place)),
            None => new.result(b).map(|value| self.reinterpret(b, entry, value, ty)),
        });
        b.replace(call, result.as_slice());
    }

    /// The same bytes as another type.
    fn reinterpret(&self, b: &mut Builder<'_>, entry: Block, value: Value, ty: Type) -> Value {
        if b.type_of(value) == ty {
            return value;
        }
        let bytes = self.layout.size(self.ctx, ty).max(self.layout.size(self.ctx, b.type_of(value)));
        let slot = self.slot(b, entry, bytes);
        store(b, value, slot);
        load(b, ty, slot)
    }

    /// Room in the frame, which a loop does not allocate again.
    fn slot(&self, b: &mut Builder<'_>, entry: Block, bytes: u64) -> Value {
        b.at(InsertPoint::start(b, entry), |b| {
            let one = build::int(b, Type::I64, 1);
            build::alloca(b, self.pointer, self.words(bytes), one, Some(16))
        })
    }

    fn words(&self, bytes: u64) -> Type {
        ArrayType::get(self.ctx, bytes.div_ceil(8), Type::I64)
    }
}

fn skip(b: &mut Builder<'_>, address: Value, bytes: u64) -> Value {
    build::gep(b, Type::I8, address, &[GepIndex::Constant(bytes as i32)], GepFlags::NONE)
}

// A copy on the stack is aligned only as its slot is, whatever its type asks for.
fn load(b: &mut Builder<'_>, ty: Type, address: Value) -> Value {
    let (ctx, op) = (b.ctx, Load::build(b, ty, address));
    op.set_alignment(ctx, b, Some(1));
    b.result(op.0, 0)
}

fn store(b: &mut Builder<'_>, value: Value, address: Value) {
    let (ctx, op) = (b.ctx, Store::build(b, value, address));
    op.set_alignment(ctx, b, Some(1));
}

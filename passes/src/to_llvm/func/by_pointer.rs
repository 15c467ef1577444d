//! External functions take and return the types that are [passed by pointer](TypeRole::PassedByPointer) as C does.
//!
//! Everywhere else such a value is a struct. So before a module's functions are converted, those external functions
//! get pointer parameters, and each call of one stores the structs in stack slots.

use rustc_hash::FxHashMap;
use terrace_dialect_llvm::{self as llvm, build};
use terrace_dialects::func::{self, Func};
use terrace_ir::builtin::UnrealizedCast;
use terrace_ir::decl::TypeRole;
use terrace_ir::{Body, Builder, Context, InsertPoint, Name, Op, SymbolTable, Type, Value, function};

use super::definition::dictionary_array;
use crate::to_llvm::LlvmTypes;
use crate::to_llvm::types::packed_type;
use crate::{Types, Values};

pub(super) fn is_by_pointer(ctx: &Context, ty: Type) -> bool {
    ty.has_role(ctx, TypeRole::PassedByPointer)
}

/// An external function whose signature changes.
struct External {
    /// The type that it is declared with.
    ty: Type,
    /// The converted results, if they come back through a pointer. That is then the first parameter.
    returned: Option<Types>,
    /// The name of a function with the declared type that calls it. It is defined only if it is used.
    adapter: Name,
    is_adapter_used: bool,
}

type Externals = FxHashMap<Name, External>;

pub(in crate::to_llvm) fn adapt_external_functions(ctx: &Context, types: &LlvmTypes, module: &mut Body) {
    let (functions, mut externals, mut declarations) = (module.isolated_ops(), Externals::default(), Vec::new());
    let mut table = None;
    for &op in &functions {
        let Some(declared) = module.cast::<Func>(op) else { continue };
        let ((inputs, results), (inner, root)) = (declared.signature(ctx, module), module.open(op));
        if !inputs.iter().chain(results).any(|&ty| is_by_pointer(ctx, ty)) || !function::is_declaration(inner, root) {
            continue;
        }
        let each = |list: &[Type]| list.iter().map(|&ty| types.one(ctx, ty)).collect::<Option<Types>>();
        let Some(converted) = each(results).filter(|_| types.all(ctx, inputs).is_some()) else { continue };
        let returned = results.iter().any(|&ty| is_by_pointer(ctx, ty)).then_some(converted);
        let (name, ty) = (declared.sym_name(ctx, module), declared.function_type(ctx, module));
        let table = table.get_or_insert_with(|| SymbolTable::new(ctx, module, module.root()));
        let adapter = table.fresh_name(ctx, &format!("{}.by_value", name.as_str(ctx)));
        module.edit_inner(op, |inner| redeclare(ctx, types, inner, returned.is_some()));
        externals.insert(name, External { ty, returned, adapter, is_adapter_used: false });
        declarations.push((op, name));
    }
    if externals.is_empty() {
        return;
    }
    for op in functions {
        if !module.has_trait(op, terrace_ir::decl::Traits::SYMBOL_TABLE) {
            module.edit_inner(op, |inner| adapt_uses(&mut Builder::new(ctx, inner), types, &mut externals));
        }
    }
    let b = &mut Builder::new(ctx, module);
    for (op, name) in declarations {
        let external = &externals[&name];
        if external.is_adapter_used {
            b.move_before(op);
            define_adapter(b, types, name, external);
        }
    }
}

fn redeclare(ctx: &Context, types: &LlvmTypes, body: &mut Body, returns_by_pointer: bool) {
    let op = body.root();
    let (inputs, results) = Func(op).signature(ctx, body);
    let mut inputs: Types = inputs.iter().map(|&ty| if is_by_pointer(ctx, ty) { types.pointer } else { ty }).collect();
    if returns_by_pointer {
        let own = (0..inputs.len()).map(|index| function::dictionary_at(ctx, body, op, "arg_attrs", index));
        let shifted = dictionary_array(ctx, &[None].into_iter().chain(own).collect::<Vec<_>>());
        body.set_attr(ctx, op, "arg_attrs", shifted);
        body.set_attr(ctx, op, "res_attrs", None);
        inputs.insert(0, types.pointer);
    }
    Func(op).set_function_type(ctx, body, ctx.function_type(&inputs, if returns_by_pointer { &[] } else { results }));
}

/// A call in a region that is not lowered yet may run on several threads at once, so it cannot use slots in the
/// function's frame. It goes through the adapter, as does a call of the function as a value.
fn adapt_uses(b: &mut Builder<'_>, types: &LlvmTypes, externals: &mut Externals) {
    let ctx = b.ctx;
    for op in b.nested_ops(b.root()) {
        let is_call = b.is::<func::Call>(op);
        let key = if is_call { "callee" } else { "value" };
        let name = (is_call || b.is::<func::Constant>(op)).then(|| b.attr(ctx, op, key)?.as_symbol(ctx)).flatten();
        let Some((name, external)) = name.and_then(|name| Some((name, externals.get_mut(&name)?))) else { continue };
        if is_call && b.parent_op(op) == Some(b.root()) {
            adapt_call(b, types, op, name, external);
        } else {
            external.is_adapter_used = true;
            b.set_attr(ctx, op, key, Some(ctx.symbol_ref(external.adapter)));
        }
    }
}

fn define_adapter(b: &mut Builder<'_>, types: &LlvmTypes, name: Name, external: &External) {
    let ctx = b.ctx;
    let adapter = Func::define(b, external.adapter.as_str(ctx), external.ty, |b, arguments| {
        let (_, results) = Func(b.root()).signature(ctx, b);
        let call = func::Call::build(b, results, arguments, name);
        func::Return::build(b, &b.results(call.0).collect::<Values>());
        adapt_call(b, types, call.0, name, external);
    });
    b.inside(adapter, |b| Func(b.root()).set_sym_visibility(ctx, b, Some(ctx.name("private"))));
}

/// A slot in the function's entry block, so that a call in a loop does not grow the stack.
fn stack_slot(b: &mut Builder<'_>, types: &LlvmTypes, ty: Type) -> Value {
    let entry = b.entry_block(b.regions(b.root())[0]);
    b.at(entry.map_or(b.point, |entry| InsertPoint::start(b, entry)), |b| {
        let one = build::index(b, types.index, 1);
        build::alloca(b, types.pointer, ty, one, None)
    })
}

fn cast(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let cast = UnrealizedCast::build(b, &[ty], &[value]);
    b.result(cast.0, 0)
}

fn adapt_call(b: &mut Builder<'_>, types: &LlvmTypes, call: Op, name: Name, external: &External) {
    let (ctx, mut arguments) = (b.ctx, Values::from_slice(b.operands(call)));
    b.move_before(call);
    for argument in &mut arguments {
        let original = b.type_of(*argument);
        if let Some(ty) = types.one(ctx, original).filter(|_| is_by_pointer(ctx, original)) {
            let (value, slot) = (cast(b, *argument, ty), stack_slot(b, types, ty));
            llvm::Store::build(b, value, slot);
            *argument = slot;
        }
    }
    let Some(packed) = external.returned.as_ref().and_then(|returned| packed_type(ctx, returned)) else {
        return b.set_operands(call, &arguments);
    };
    arguments.insert(0, stack_slot(b, types, packed));
    func::Call::build(b, &[], &arguments, name);
    let (loaded, result_types) = (llvm::Load::emit(b, packed, arguments[0]), b.result_types(call));
    let result = |(index, &ty)| {
        let value = if result_types.len() > 1 { build::extract_value(b, loaded, &[index]) } else { loaded };
        cast(b, value, ty)
    };
    let results: Values = (0..).zip(&result_types).map(result).collect();
    b.replace(call, &results);
}

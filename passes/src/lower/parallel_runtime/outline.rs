//! Moving a task to a function, which gets the values that it uses through a struct on the caller's stack.

use terrace_dialect_llvm::{self as llvm, GepFlags, PointerType, StructType, build};
use terrace_dialects::arith::{CmpI, CmpIPredicate, Constant, IndexCast};
use terrace_dialects::func::{self, Func, Return};
use terrace_dialects::scf::{self, If, Parallel};
use terrace_ir::builtin::UnrealizedCast;
use terrace_ir::decl::Traits;
use terrace_ir::{Body, Builder, InsertPoint, Op, Region, Result, SymbolTable, Type, Value, ValueMap, ensure};

use super::{cost, stack};
use crate::lower::captures::free_values;
use crate::to_llvm::LlvmTypes;

const PARALLEL_FOR: &str = "terrace_parallel_for";

/// A region in no op. Its block takes a range of indices, and may use any value that is known before the loop.
pub(super) struct Task {
    region: Region,
    /// Whether it is better done by the calling thread alone, where that is only known at run time.
    is_tiny: Option<Value>,
}

impl Task {
    /// `fill` gets the range, and moves the loop's body into the task.
    pub fn new(b: &mut Builder<'_>, op: Parallel, fill: impl FnOnce(&mut Builder<'_>, Value, Value)) -> Self {
        let (region, is_tiny) = (b.new_region(), cost::emit_is_tiny(b, op));
        b.with_new_block(region, &[Type::INDEX; 2], |b, range| {
            stack::confine(b, op, b.point);
            fill(b, range[0], range[1]);
            Return::build(b, &[]);
        });
        Self { region, is_tiny }
    }
}

/// The op that defines the value, if a copy of it does as well: a constant, or the address of a global.
fn repeatable(body: &Body, value: Value) -> Option<Op> {
    let is_leaf = |&op: &Op| body.operands(op).is_empty() && body.regions(op).is_empty();
    body.defining_op(value).filter(is_leaf).filter(|&op| body.has_trait(op, Traits::NO_EFFECTS))
}

fn cast(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    if b.type_of(value) == ty {
        return value;
    }
    let cast = UnrealizedCast::build(b, &[ty], &[value]);
    b.result(cast.0, 0)
}

fn field_address(b: &mut Builder<'_>, layout: Type, environment: Value, field: usize) -> Value {
    build::gep(b, layout, environment, &[0.into(), (field as i32).into()], GepFlags::NONE)
}

/// Makes functions of the tasks of one function.
pub(super) struct Outliner<'a> {
    pub types: &'a LlvmTypes,
    pub symbols: &'a mut SymbolTable,
    /// What the new functions' names start with.
    pub stem: String,
    /// The function that they come from. It holds their names in `symbols` until they are in the module.
    pub owner: Op,
    pub functions: Vec<Body>,
}

impl Outliner<'_> {
    /// Whether all that the loop uses can be stored in memory.
    pub fn can_capture(&self, b: &Builder<'_>, op: Parallel) -> bool {
        let is_stored = |value| repeatable(b, value).is_some() || self.types.one(b.ctx, b.type_of(value)).is_some();
        free_values(b, op.body(b)).into_iter().chain(op.inits(b).iter().copied()).all(is_stored)
    }

    /// Builds a call that has the runtime do the task for `0..count`. The builder stands before the loop.
    pub fn run(&mut self, b: &mut Builder<'_>, Task { region: task, is_tiny }: Task, count: Value) {
        let (ctx, pointer) = (b.ctx, PointerType::opaque(b.ctx));
        let (copied, captured): (Vec<Value>, _) =
            free_values(b, task).into_iter().partition(|&value| repeatable(b, value).is_some());
        let stored = |&value: &Value| self.types.one(ctx, b.type_of(value)).expect("the loop's values can be captured");
        let fields: Vec<Type> = captured.iter().map(stored).collect();
        let layout = StructType::literal(ctx, &fields);

        let (name, params) = (self.symbols.fresh_name(ctx, &self.stem), [pointer, Type::I64, Type::I64]);
        let signature = ctx.function_type(&params, &[]);
        self.symbols.insert(name, self.owner);
        let mut header = Func::state(b, name, signature);
        header.set_attr(ctx, "sym_visibility", ctx.string("private"));
        let (mut function, caller) = (Body::new(header), &**b);
        let region = Func(function.root()).body(&function);
        Builder::at_root(ctx, &mut function).with_new_block(region, &params, |b, arguments| {
            let (mut map, end) = (ValueMap::default(), b.point);
            for op in copied.iter().filter_map(|&value| caller.defining_op(value)) {
                let copy = b.clone_op(Some(caller), op, &mut map);
                b.insert(copy, end);
            }
            for (field, &value) in captured.iter().enumerate() {
                let address = field_address(b, layout, arguments[0], field);
                let loaded = llvm::Load::emit(b, fields[field], address);
                map.insert(value, cast(b, loaded, caller.type_of(value)));
            }
            let range = [1, 2].map(|index| IndexCast::emit(b, Type::INDEX, arguments[index]));
            b.clone_region(Some(caller), task, region, None, &mut map);
            let copy = map.block(scf::only_block(caller, task)).expect("the task's block has been copied");
            b.inline_block(copy, end, &range);
        });
        self.functions.push(function);
        b.clear_region(task);

        let environment = match b.point {
            InsertPoint::Before(op) if !captured.is_empty() => b.at(stack::frame_start(b, op), |b| {
                let one = build::int(b, Type::I64, 1);
                build::alloca(b, pointer, layout, one, None)
            }),
            _ => llvm::Zero::emit(b, pointer),
        };
        for (field, &value) in captured.iter().enumerate() {
            let (value, address) = (cast(b, value, fields[field]), field_address(b, layout, environment, field));
            llvm::Store::build(b, value, address);
        }
        let count = IndexCast::emit(b, Type::I64, count);
        let share = |b: &mut Builder<'_>| {
            let function = func::Constant::emit(b, signature, name);
            let function = cast(b, function, pointer);
            build::call(b, ctx.name(PARALLEL_FOR), None, &[count, function, environment]);
            []
        };
        let do_here = |b: &mut Builder<'_>| {
            let zero = Constant::int(b, Type::I64, 0);
            let has_points = CmpI::emit(b, count, zero, CmpIPredicate::Sgt);
            If::when(b, has_points, |b| _ = func::Call::build(b, &[], &[environment, zero, count], name));
            []
        };
        match is_tiny {
            Some(is_tiny) => _ = If::define(b, &[], is_tiny, do_here, share),
            None => _ = share(b),
        }
    }
}

/// Declares the runtime's entry point, unless the module does.
pub(super) fn declare_runtime(b: &mut Builder<'_>, symbols: &SymbolTable) -> Result<()> {
    let pointer = PointerType::opaque(b.ctx);
    match symbols.get(b.ctx.name(PARALLEL_FOR)) {
        Some(op) => ensure!(b.is::<llvm::Func>(op), b, op, "has a name that parallel loops need for the runtime"),
        None => drop(build::declare(b, PARALLEL_FOR, None, &[Type::I64, pointer, pointer])),
    }
    Ok(())
}

//! Moving regions to new functions at the end of their module.

use std::collections::VecDeque;

use terrace_dialects::func::Func;
use terrace_dialects::scf::only_block;
use terrace_ir::builtin::Module;
use terrace_ir::decl::Traits;
use terrace_ir::{
    Body, Builder, Context, InsertPoint, Name, Op, Region, Result, SymbolTable, Type, Value, ValueMap, ensure,
};

use crate::lower::captures::free_values;

pub(super) struct Outliner {
    symbols: SymbolTable,
    /// It holds the new functions' names in `symbols`.
    module: Op,
    pub functions: VecDeque<Body>,
}

pub(super) type Rewrite<'r> = &'r dyn Fn(&mut Builder<'_>, &mut Outliner) -> Result<()>;

/// Does `rewrite` on the module's own ops, on each body in it, and on each function that this adds.
pub(super) fn rewrite_module(ctx: &Context, module: &mut Body, pass: &str, rewrite: Rewrite<'_>) -> Result<()> {
    let root = module.root();
    ensure!(module.is::<Module>(root), module, root, "is not a module, which '{pass}' must run on");
    let mut outliner =
        Outliner { symbols: SymbolTable::new(ctx, module, root), module: root, functions: VecDeque::new() };
    rewrite(&mut Builder::new(ctx, module), &mut outliner)?;
    for op in module.isolated_ops() {
        module.edit_inner(op, |inner| match inner.is::<Module>(inner.root()) {
            true => rewrite_module(ctx, inner, pass, rewrite),
            false => rewrite(&mut Builder::new(ctx, inner), &mut outliner),
        })?;
    }
    let end = Builder::at_root(ctx, module).point;
    while let Some(mut function) = outliner.functions.pop_front() {
        rewrite(&mut Builder::new(ctx, &mut function), &mut outliner)?;
        let function = module.adopt(function);
        module.insert(function, end);
    }
    Ok(())
}

impl Outliner {
    pub fn reserve(&mut self, ctx: &Context, stem: &str) -> Name {
        let name = self.symbols.fresh_name(ctx, stem);
        self.symbols.insert(name, self.module);
        name
    }
}

/// A private function at the builder's location. `fill` gets its arguments.
pub(super) fn new_function(
    b: &Builder<'_>,
    name: Name,
    (inputs, results): (&[Type], &[Type]),
    fill: impl FnOnce(&mut Builder<'_>, &[Value]),
) -> Body {
    let mut header = Func::state(b, name, b.ctx.function_type(inputs, results));
    header.set_attr(b.ctx, "sym_visibility", b.ctx.string("private"));
    let mut function = Body::new(header);
    let region = Func(function.root()).body(&function);
    Builder::at_root(b.ctx, &mut function).with_new_block(region, inputs, fill);
    function
}

/// A function that does what the region's one block does. It takes the block's arguments, and then the values that are
/// returned with it: all that the region uses but constants, which it has copies of.
pub(super) fn outline(b: &Builder<'_>, name: Name, region: Region, results: &[Type]) -> (Body, Vec<Value>) {
    let (source, block) = (&**b, only_block(b, region));
    let constant = |value: Value| source.defining_op(value).filter(|&op| source.has_trait(op, Traits::CONSTANT));
    let (constants, captured): (Vec<Value>, _) =
        free_values(b, region).into_iter().partition(|&value| constant(value).is_some());
    let inputs = b.types_of(&[b.arguments(block), &captured].concat());
    let function = new_function(b, name, (&inputs, results), |b, arguments| {
        let (mut map, end, target) = (ValueMap::default(), b.point, Func(b.root()).body(b));
        let (own, passed) = arguments.split_at(arguments.len() - captured.len());
        captured.iter().zip(passed).for_each(|(&value, &argument)| map.insert(value, argument));
        for op in constants.into_iter().filter_map(constant) {
            let copy = b.clone_op(Some(source), op, &mut map);
            b.insert(copy, end);
        }
        b.clone_region(Some(source), region, target, None, &mut map);
        b.inline_block(map.block(block).expect("the block has been copied"), end, own);
    });
    (function, captured)
}

/// The place before the first op of the region's one block.
pub(super) fn start_of(body: &Body, region: Region) -> InsertPoint {
    InsertPoint::start(body, only_block(body, region))
}

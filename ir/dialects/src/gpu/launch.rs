//! Launching a region or a kernel on a grid of blocks of threads.

use terrace_ir::decl::prelude::*;
use terrace_ir::{Argument, OperandRef, builtin, interfaces};

use super::host::{TOKEN, parse_async, print_async, token};
use super::kernels::{attributions, entry_arguments, parse_attributions, print_attributions, verify_entry};
use super::{CONTAINER, DIALECT, Func, KERNEL, Module, WORKGROUP_COUNT};

ops! {
    template Grid {
        operands: {
            dependencies* = token(),
            grid_x: SIZE, grid_y: SIZE, grid_z: SIZE, block_x: SIZE, block_y: SIZE, block_z: SIZE,
            cluster_x?: SIZE, cluster_y?: SIZE, cluster_z?: SIZE, shared_bytes? = Type::I32,
        },
        results: { token?: TOKEN },
        verify: [verify_sizes],
    }

    /// Runs its region once for each thread. The region takes the coordinates of the block and of the thread, the sizes
    /// of the grid and of the block, those two of the cluster if there is one, and then its buffers.
    Launch = "gpu.launch": Grid {
        attrs: { module?: FlatSymbolRef, function?: FlatSymbolRef },
        regions: { body },
        traits: [ALLOCATION_SCOPE, SEALED],
        parse: parse_launch,
        print: print_launch,
        verify: [verify_launch],
        verify_regions: verify_exits,
    }

    /// Ends a thread's run of a `gpu.launch`.
    Terminator = "gpu.terminator" { traits: [TERMINATOR, PURE], parents: [Launch], format: "%attrs" }

    /// Runs a kernel of a `gpu.module` once for each thread.
    LaunchFunc = "gpu.launch_func": Grid {
        operands: { arguments*: ANY, stream?: ANY },
        attrs: { kernel: SymbolRef },
        parse: parse_launch_func,
        print: print_launch_func,
        verify_symbols: verify_kernel,
    }
}

const SIZE: TypeConstraint =
    TypeConstraint::new("'index', 'i32' or 'i64'", |_, ty| [Type::INDEX, Type::I32, Type::I64].contains(&ty));

/// The keyword for each three sizes, in the order of the text, with their place among the sizes.
const LEVELS: [(&str, usize); 3] = [("clusters", 6), ("blocks", 0), ("threads", 3)];

/// Where a `gpu.launch`'s region has the coordinates and the sizes of each level.
const LEVEL_ARGUMENTS: [[usize; 2]; 3] = [[12, 15], [0, 6], [3, 9]];

const SHARED_BYTES: &str = "dynamic_shared_memory_size";

/// The sizes of a launch's grid, its blocks and, if it has them, its clusters.
pub fn launch_sizes(body: &Body, op: Op) -> &[Value] {
    &body.operands(op)[body.operand_range(op, 1).start..body.operand_range(op, 9).end]
}

impl Launch {
    /// Its workgroup and its private buffers.
    pub fn attributions<'b>(self, ctx: &Context, body: &'b Body) -> [&'b [Value]; 2] {
        attributions(ctx, body, self.0, 2 * launch_sizes(body, self.0).len())
    }
}

fn parse_dependencies(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (result, dependencies) = parse_async(p)?;
    state.result_types.extend(result);
    state.add_operands(&p.resolve_each(&dependencies, token(p.ctx))?);
    Ok(())
}

fn three<T: Copy>(p: &mut Parser<'_>, item: impl FnMut(&mut Parser<'_>) -> Result<T>) -> Result<[T; 3]> {
    let (start, items) = (p.position(), p.list("(", ")", item)?);
    items[..]
        .try_into()
        .map_err(|_| p.error_at(start, format!("expected x, y and z, not {}", plural(items.len(), "item"))))
}

/// Reads what `level` does after each keyword of [`LEVELS`], and returns the sizes in the order of the operands.
fn parse_levels(
    p: &mut Parser<'_>,
    mut level: impl FnMut(&mut Parser<'_>, usize) -> Result<[OperandRef; 3]>,
) -> Result<[Option<OperandRef>; 9]> {
    let mut sizes = [None; 9];
    for (index, (keyword, first)) in LEVELS.into_iter().enumerate() {
        if index > 0 || p.at(keyword) {
            p.expect(keyword)?;
            sizes[first..first + 3].copy_from_slice(&level(p, index)?.map(Some));
        }
    }
    Ok(sizes)
}

/// Adds the sizes as operands, and then reads the size of the shared memory.
fn finish_sizes(p: &mut Parser<'_>, state: &mut OpState, sizes: [Option<OperandRef>; 9], ty: Type) -> Result<()> {
    for size in sizes {
        state.add_operands(&p.resolve_each(size.as_slice(), ty)?);
    }
    let bytes = p.after(SHARED_BYTES, Parser::operand)?;
    state.add_operands(&p.resolve_each(bytes.as_slice(), Type::I32)?);
    Ok(())
}

fn print_shared_bytes(p: &mut Printer<'_>, bytes: Option<Value>) {
    if let Some(bytes) = bytes {
        write!(p, " {SHARED_BYTES} ");
        p.value(bytes);
    }
}

fn parse_launch(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (ctx, mut names) = (p.ctx, [None; 18]);
    parse_dependencies(p, state)?;
    let sizes = parse_levels(p, |p, level| {
        let [first_coordinate, first_size] = LEVEL_ARGUMENTS[level];
        names[first_coordinate..][..3].copy_from_slice(&three(p, |p| p.value_name())?.map(Some));
        p.expect("in")?;
        let sizes = three(p, |p| Ok((p.value_name()?, p.expect("=").and_then(|()| p.operand())?)))?;
        names[first_size..][..3].copy_from_slice(&sizes.map(|(name, _)| Some(name)));
        Ok(sizes.map(|(_, size)| size))
    })?;
    finish_sizes(p, state, sizes, Type::INDEX)?;
    for keyword in ["module", "function"] {
        if let Some(name) = p.after(keyword, |p| p.between("(", ")", Parser::symbol_name))? {
            state.set_attr(ctx, keyword, ctx.symbol_ref(name));
        }
    }
    let mut arguments = names.into_iter().flatten().map(|name| Argument::new(name, Type::INDEX)).collect();
    parse_attributions(p, state, &mut arguments)?;
    p.region(state, &arguments)?;
    p.attr_dict(state)
}

fn print_launch(p: &mut Printer<'_>, body: &Body, op: Launch) {
    let (ctx, sizes, arguments) = (p.ctx, launch_sizes(body, op.0), entry_arguments(body, op.0));
    if op.token(body).is_some() || !op.dependencies(body).is_empty() {
        print_async(p, body, op.0);
    }
    for ((keyword, first), [first_coordinate, first_size]) in LEVELS.into_iter().zip(LEVEL_ARGUMENTS) {
        let Some(sizes) = sizes.get(first..first + 3) else { continue };
        p.list(&format!(" {keyword}("), arguments[first_coordinate..][..3].iter().copied(), ")", Printer::value);
        p.list(" in (", arguments[first_size..].iter().zip(sizes), ")", |p, (&name, &size)| {
            p.separated([name, size], " = ", Printer::value);
        });
    }
    print_shared_bytes(p, op.shared_bytes(body));
    for (keyword, name) in [(" module(", op.module(ctx, body)), (" function(", op.function(ctx, body))] {
        name.into_iter().for_each(|name| p.list(keyword, [name], ")", Printer::symbol_name));
    }
    print_attributions(p, body, op.0, op.attributions(ctx, body));
    p.write(" ");
    p.region(body, op.body(body), RegionStyle::NO_ARGUMENTS);
    p.attr_dict(body, op, &["operandSegmentSizes", WORKGROUP_COUNT, "module", "function"]);
}

fn parse_launch_func(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let typed = |p: &mut Parser<'_>| {
        let (operand, ty) = (p.operand()?, p.colon_type()?);
        p.resolve(operand, ty)
    };
    parse_dependencies(p, state)?;
    let stream = if p.at("<") { Some(p.between("<", ">", typed)?) } else { None };
    state.set_attr(p.ctx, "kernel", p.attr()?);
    let sizes = parse_levels(p, |p, _| p.expect("in").and_then(|()| three(p, |p| p.operand())))?;
    let ty = p.after(":", Parser::ty)?.unwrap_or(Type::INDEX);
    finish_sizes(p, state, sizes, ty)?;
    state.add_operands(&p.after("args", |p| p.list("(", ")", typed))?.unwrap_or_default());
    state.add_operands(stream.as_slice());
    p.attr_dict(state)
}

fn print_launch_func(p: &mut Printer<'_>, body: &Body, op: LaunchFunc) {
    let (sizes, typed) =
        (launch_sizes(body, op.0), |p: &mut Printer<'_>, &value: &Value| p.typed_values(body, &[value]));
    print_async(p, body, op.0);
    op.stream(body).iter().for_each(|stream| p.list("<", [stream], ">", typed));
    p.write(" ");
    p.attr(op.kernel(p.ctx, body));
    for (keyword, first) in LEVELS {
        let Some(sizes) = sizes.get(first..first + 3) else { continue };
        p.list(&format!(" {keyword} in ("), sizes.iter().copied(), ")", Printer::value);
    }
    p.write(" ");
    if body.type_of(sizes[0]) != Type::INDEX {
        p.list(": ", [body.type_of(sizes[0])], "", Printer::ty);
    }
    print_shared_bytes(p, op.shared_bytes(body));
    p.write(" ");
    if !op.arguments(body).is_empty() {
        p.list("args(", op.arguments(body), ")", typed);
    }
    p.attr_dict(body, op, &["operandSegmentSizes", "kernel"]);
}

fn verify_sizes(_: &Context, body: &Body, op: Op) -> Result<()> {
    let types = body.types_of(launch_sizes(body, op));
    ensure!(types.len().is_multiple_of(3), body, op, "needs all three sizes of its clusters, or none");
    ensure!(types.iter().all(|&ty| ty == types[0]), body, op, "needs all its sizes to have one type");
    Ok(())
}

fn verify_launch(ctx: &Context, body: &Body, op: Launch) -> Result<()> {
    ensure!(body.type_of(op.grid_x(body)) == Type::INDEX, body, op, "needs its sizes to be of 'index'");
    verify_entry(ctx, body, op.0, &vec![Type::INDEX; 2 * launch_sizes(body, op.0).len()])
}

fn verify_exits(_: &Context, body: &Body, op: Launch) -> Result<()> {
    for last in body.blocks(op.body(body)).filter_map(|block| body.last_op(block)) {
        let is_allowed = body.is::<Terminator>(last) || !body.successors(last).is_empty();
        ensure!(is_allowed, body, last, "cannot end a 'gpu.launch'; only 'gpu.terminator' does");
    }
    Ok(())
}

fn verify_kernel(ctx: &Context, body: &Body, op: LaunchFunc, symbols: &Symbols<'_>) -> Result<()> {
    let (container, table, kernel) = (symbols.body(), symbols.table_op(), op.kernel(ctx, body));
    if !container.is::<builtin::Module>(table) {
        return Ok(());
    }
    let is_marked = container.attr(ctx, table, CONTAINER).is_some();
    ensure!(is_marked, body, op, "needs the module around it to have the attribute '{CONTAINER}'");
    let name = || kernel.display(ctx);
    let found = symbols.resolve(kernel).filter(|(module, _)| module.is::<Module>(module.root()));
    let Some((module, function)) = found else {
        return Err(body.error(op, format!("launches '{}', which no 'gpu.module' defines", name())));
    };
    let refuse = |problem: String| Err(body.error(op, problem).with_note(module.loc(function), "it is defined here"));
    let is_function = module.is::<Func>(function) || module.def(function).interface::<interfaces::Function>().is_some();
    if !is_function || module.attr(ctx, function, KERNEL).is_none() {
        return refuse(format!("launches '{}', which is not marked as a kernel", name()));
    }
    // A kernel that is already converted takes converted types.
    let Some((wanted, _)) = module.cast::<Func>(function).map(|kernel| kernel.signature(ctx, module)) else {
        return Ok(());
    };
    let found = body.types_of(op.arguments(body));
    if *found != *wanted {
        let [found, wanted] = [&found[..], wanted].map(|types| Type::display_list(ctx, types));
        return refuse(format!("passes {found} to '{}', which takes {wanted}", name()));
    }
    Ok(())
}

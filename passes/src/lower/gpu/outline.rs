//! Turns each `gpu.launch` into a `gpu.launch_func` of a new kernel.

use rustc_hash::FxHashSet;
use terrace_dialects::arith;
use terrace_dialects::gpu::{self, Dimension};
use terrace_ir::decl::{OpType, Traits};
use terrace_ir::{
    Attr, AttrKind, Body, Builder, Context, Diagnostic, InsertPoint, Name, Op, OpState, Result, SymbolTable, Type,
    Value, ValueMap, ensure, symbol_name,
};

use super::{free_values, launches, members};

pub(super) fn run(ctx: &Context, module: &mut Body, layout: &str) -> Result<()> {
    let (mut symbols, mut copied) = (SymbolTable::new(ctx, module, module.root()), FxHashSet::default());
    for function in members(module) {
        let holds_code = |inner: &&Body| !inner.has_trait(inner.root(), Traits::SYMBOL_TABLE);
        let found = module.inner(function).filter(holds_code).map(launches).unwrap_or_default();
        let point = InsertPoint::after(module, function);
        for launch in found {
            let (host, root) = module.open(function);
            let (loc, captured) = (host.loc(launch), free_values(host, launch.body(host)));
            let name = launch.function(ctx, host).unwrap_or_else(|| kernel_name(ctx, host, root));
            let (chosen, mut kernel) = (launch.module(ctx, host), kernel_of(ctx, host, launch, &captured)?);

            let existing = chosen.and_then(|name| symbols.get(name)).filter(|&op| module.is::<gpu::Module>(op));
            let home = match existing {
                Some(home) => home,
                None => {
                    let name = symbols.fresh_name(ctx, chosen.unwrap_or(name).as_str(ctx));
                    let mut body = gpu::Module::new_body(ctx, name, loc);
                    if !layout.is_empty() {
                        let refuse = |_| Diagnostic::error(loc, "'data-layout-str' is not an attribute");
                        body.set_attr(
                            ctx,
                            body.root(),
                            "dlti.dl_spec",
                            Some(terrace_ir::parse_attr(ctx, layout).map_err(refuse)?),
                        );
                    }
                    let home = module.adopt(body);
                    module.insert(home, point);
                    symbols.insert(name, home);
                    home
                }
            };
            let mut device = module.take_inner(home).expect("a module has a body");
            let mut own = SymbolTable::new(ctx, &device, device.root());
            let name = own.fresh_name(ctx, name.as_str(ctx));
            kernel.set_attr(ctx, kernel.root(), "sym_name", Some(name.into()));
            let kernel = device.adopt(kernel);
            own.insert(name, kernel);
            copied.extend(add_with_dependencies(ctx, (module, &symbols), (&mut device, &mut own), kernel));
            module.put_inner(home, device);

            let reference = AttrKind::SymbolRef(gpu::Module(home).sym_name(ctx, module), [name][..].into());
            module
                .edit_inner(function, |host| replace_launch(ctx, host, launch, ctx.intern_attr(reference), &captured));
            module.set_attr(ctx, module.root(), gpu::CONTAINER, Some(Attr::UNIT));
        }
    }
    erase_moved(ctx, module, &symbols, copied);
    Ok(())
}

/// After the function that launches it, in the letters that PTX allows.
fn kernel_name(ctx: &Context, host: &Body, function: Op) -> Name {
    let letters = symbol_name(ctx, host, function).map_or("", |name| name.as_str(ctx)).chars().enumerate();
    let is_allowed = |at, letter: char| letter.is_ascii_alphabetic() || (at > 0 && letter.is_ascii_digit());
    let stem: String = letters.map(|(at, letter)| if is_allowed(at, letter) { letter } else { '_' }).collect();
    ctx.name(&format!("{stem}_kernel"))
}

/// The body of a kernel, as yet without a name, that takes the captured values.
fn kernel_of(ctx: &Context, host: &Body, launch: gpu::Launch, captured: &[Value]) -> Result<Body> {
    let (loc, region, sizes) = (host.loc(launch), launch.body(host), gpu::launch_sizes(host, launch.0));
    let (inputs, [shared, private]) = (host.types_of(captured), launch.attributions(ctx, host));
    let mut state = OpState::new(gpu::Func::def(), loc);
    state.set_attr(ctx, "function_type", ctx.type_attr(ctx.function_type(&inputs, &[])));
    state.set_attr(ctx, gpu::KERNEL, Attr::UNIT);
    state.set_attr(ctx, gpu::WORKGROUP_COUNT, ctx.int(Type::I64, shared.len() as i64));
    for (name, sizes) in ["known_grid_size", "known_block_size", "known_cluster_size"].into_iter().zip(sizes.chunks(3))
    {
        let known = |&size| host.constant_int(ctx, size).filter(|size| (1..=i32::MAX.into()).contains(size));
        if let Some(sizes) = sizes.iter().map(known).collect::<Option<Vec<_>>>() {
            state.set_attr(ctx, name, ctx.dense_array(Type::I32, &sizes));
        }
    }
    let mut kernel = Body::new(state);
    let target = gpu::Func(kernel.root()).body(&kernel);
    let entry =
        kernel.append_block(target, &[&inputs[..], &host.types_of(shared), &host.types_of(private)].concat(), loc);
    let (mut b, mut map) = (Builder::new(ctx, &mut kernel), ValueMap::default());
    (b.point, b.loc) = (InsertPoint::End(entry), loc);
    captured.iter().zip(b.arguments(entry)).for_each(|(&value, &argument)| map.insert(value, argument));

    let mut given = Vec::new();
    for coordinate in [gpu::BlockId::emit, gpu::ThreadId::emit, gpu::GridDim::emit, gpu::BlockDim::emit] {
        given.extend(Dimension::ALL.iter().map(|&dimension| coordinate(&mut b, dimension)));
    }
    // A cluster's coordinates follow from its blocks', so they need no ops of their own.
    if sizes.len() > 6 {
        let known = sizes[6..].iter().map(|&size| host.constant_int(ctx, size).filter(|&size| size > 0));
        let known: Option<Vec<_>> = known.collect();
        let of_cluster = &host.arguments(host.entry_block(region).expect("a launch has a block"))[12..18];
        let is_used = of_cluster.iter().any(|&argument| host.has_uses(argument));
        ensure!(
            known.is_some() || !is_used,
            host,
            launch,
            "needs constant sizes of clusters if its region asks about them"
        );
        let sizes: Vec<_> =
            known.unwrap_or(vec![1; 3]).into_iter().map(|size| arith::Constant::index(&mut b, size)).collect();
        for (dimension, &size) in sizes.iter().enumerate() {
            given.push(arith::DivUI::emit(&mut b, given[dimension], size));
        }
        given.extend(sizes);
    }
    given.extend(&b.arguments(entry)[captured.len()..]);

    b.clone_region(Some(host), region, target, None, &mut map);
    let first = b.next_block(entry).expect("a launch has a block");
    b.inline_block(first, InsertPoint::End(entry), &given);
    for last in b.blocks(target).filter_map(|block| b.last_op(block)).collect::<Vec<_>>() {
        if b.is::<gpu::Terminator>(last) {
            let state = OpState::new(gpu::Return::def(), b.loc(last));
            b.morph(last, &state);
        }
    }
    Ok(kernel)
}

/// The symbols of its module that an op, or what is inside it, refers to.
fn references(ctx: &Context, module: &Body, op: Op) -> Vec<Name> {
    let mut names = Vec::new();
    let mut add = |body: &Body, op| {
        let attrs = body
            .properties(op)
            .iter()
            .flatten()
            .flat_map(|attr| attr.as_array(ctx).unwrap_or(std::slice::from_ref(attr)));
        names.extend(attrs.filter_map(|attr| attr.as_symbol(ctx)));
    };
    add(module, op);
    module.inner(op).into_iter().for_each(|inner| inner.walk_deep(&mut add));
    names
}

/// Erases the private symbols that only kernels have used, since they may hold ops that the host cannot run.
fn erase_moved(ctx: &Context, module: &mut Body, symbols: &SymbolTable, mut copied: FxHashSet<Op>) {
    copied.retain(|&op| module.attr(ctx, op, "sym_visibility").is_some_and(|it| it.as_str(ctx) == Some("private")));
    if copied.is_empty() {
        return;
    }
    let mut kept = members(module);
    kept.retain(|op| !copied.contains(op) && !module.is::<gpu::Module>(*op));
    while let Some(user) = kept.pop() {
        kept.extend(
            references(ctx, module, user)
                .into_iter()
                .filter_map(|name| symbols.get(name))
                .filter(|op| copied.remove(op)),
        );
    }
    members(module).into_iter().filter(|op| copied.contains(op)).for_each(|op| module.erase(op));
}

/// Appends a symbol to the device's module, and after it copies of the host's symbols that it needs. Returns those.
fn add_with_dependencies(
    ctx: &Context,
    host: (&Body, &SymbolTable),
    device: (&mut Body, &mut SymbolTable),
    first: Op,
) -> Vec<Op> {
    let ((host, host_symbols), (device, own)) = (host, device);
    let end =
        InsertPoint::End(device.entry_block(gpu::Module(device.root()).body(device)).expect("a module has a block"));
    let (mut pending, mut originals) = (vec![first], Vec::new());
    device.insert(first, end);
    while let Some(symbol) = pending.pop() {
        for name in references(ctx, device, symbol) {
            let is_wanted = |&op: &Op| own.get(name).is_none() && !host.is::<gpu::Module>(op);
            let Some(original) = host_symbols.get(name).filter(is_wanted) else { continue };
            let copy = device.clone_op(Some(host), original, &mut ValueMap::default());
            device.insert(copy, end);
            own.insert(name, copy);
            pending.push(copy);
            originals.push(original);
        }
    }
    originals
}

fn replace_launch(ctx: &Context, host: &mut Body, launch: gpu::Launch, kernel: Attr, captured: &[Value]) {
    let mut state = OpState::new(gpu::LaunchFunc::def(), host.loc(launch));
    (0..gpu::Launch::def().operands.len()).for_each(|group| state.add_operands(host.operand_group(launch.0, group)));
    state.add_operands(captured);
    state.add_operands(&[]);
    state.result_types = host.result_types(launch.0);
    state.set_attr(ctx, "kernel", kernel);
    let call = host.create(&state);
    host.insert(call, InsertPoint::Before(launch.0));
    host.replace(launch, &host.results(call).collect::<Vec<_>>());
}

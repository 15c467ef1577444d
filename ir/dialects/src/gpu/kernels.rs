//! Modules and functions of device code, and the buffers that a function or a launch declares for itself.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::Signature;
use terrace_ir::{Argument, function};

use super::{AddressSpace, DIALECT, KERNEL, Sizes, Targets};
use crate::func::signature_of;

ops! {
    /// Holds the functions and globals that are compiled together for a device.
    Module = "gpu.module" {
        attrs: { sym_name: SymbolName, targets?: Targets, offloadingHandler?: AnyAttr },
        regions: { body },
        traits: [ISOLATED, SYMBOL, SYMBOL_TABLE, SINGLE_BLOCK, NO_TERMINATOR, NO_REGION_ARGUMENTS, GRAPH_REGIONS],
        format: " $sym_name{<$offloadingHandler>}{ $targets}%keyword_attrs $body",
        verify: verify_module,
    }

    /// A function on the device; the host can launch it if it is a `kernel`. Its entry block takes its arguments, then
    /// the buffers that each block shares, and then those that each thread has to itself.
    Func = "gpu.func" {
        attrs: {
            function_type: FunctionTypeAttr,
            arg_attrs?: ArrayOf<DictAttr>, res_attrs?: ArrayOf<DictAttr>,
            workgroup_attrib_attrs?: ArrayOf<DictAttr>, private_attrib_attrs?: ArrayOf<DictAttr>,
            known_block_size?: Sizes, known_grid_size?: Sizes, known_cluster_size?: Sizes,
        },
        regions: { body },
        traits: [ISOLATED, SYMBOL, ALLOCATION_SCOPE, AFFINE_SCOPE],
        parents: [Module],
        parse: parse_func,
        print: print_func,
        verify: verify_func,
    }

    /// Returns from a `gpu.func`.
    Return = "gpu.return" {
        operands: { operands*: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [Func],
        format: "%attrs{ $operands : %type(operands)}",
        verify: verify_return,
    }
}

/// The attribute that says how many of an op's own buffers are shared by a block.
pub const WORKGROUP_COUNT: &str = "workgroup_attributions";

const ATTRIBUTIONS: [(&str, &str, AddressSpace); 2] = [
    ("workgroup", "workgroup_attrib_attrs", AddressSpace::Workgroup),
    ("private", "private_attrib_attrs", AddressSpace::Private),
];

pub(super) fn entry_arguments(body: &Body, op: Op) -> &[Value] {
    body.entry_block(body.regions(op)[0]).map_or(&[], |entry| body.arguments(entry))
}

fn workgroup_count(ctx: &Context, body: &Body, op: Op) -> usize {
    body.attr(ctx, op, WORKGROUP_COUNT).and_then(|count| count.as_i64(ctx)).unwrap_or(0) as usize
}

/// The workgroup and the private buffers, which follow the first `skipped` arguments of the op's region.
pub(super) fn attributions<'b>(ctx: &Context, body: &'b Body, op: Op, skipped: usize) -> [&'b [Value]; 2] {
    entry_arguments(body, op)[skipped..].split_at(workgroup_count(ctx, body, op)).into()
}

/// Reads `workgroup(%a : type, ...) private(...)`, and adds them to `arguments`.
pub(super) fn parse_attributions(p: &mut Parser<'_>, state: &mut OpState, arguments: &mut Vec<Argument>) -> Result<()> {
    let ctx = p.ctx;
    for (keyword, attr, space) in ATTRIBUTIONS {
        let takes_attrs = state.def.attr_index(attr).is_some();
        let buffers = p.after(keyword, |p| p.list("(", ")", |p| p.argument(takes_attrs)))?.unwrap_or_default();
        if buffers.iter().any(|buffer| buffer.attrs.is_some()) {
            let all: Vec<_> = buffers.iter().map(|buffer| buffer.attrs.unwrap_or_else(|| ctx.dictionary([]))).collect();
            state.set_attr(ctx, attr, ctx.array(&all));
        }
        if space == AddressSpace::Workgroup {
            state.set_attr(ctx, WORKGROUP_COUNT, ctx.int(Type::I64, buffers.len() as i64));
        }
        arguments.extend(buffers);
    }
    Ok(())
}

pub(super) fn print_attributions(p: &mut Printer<'_>, body: &Body, op: Op, attributions: [&[Value]; 2]) {
    for ((keyword, attr, _), buffers) in ATTRIBUTIONS.into_iter().zip(attributions) {
        if !buffers.is_empty() {
            p.list(&format!(" {keyword}("), buffers.iter().enumerate(), ")", |p, (index, buffer)| {
                p.typed_values(body, std::slice::from_ref(buffer));
                p.optional_dictionary(function::dictionary_at(p.ctx, body, op, attr, index));
            });
        }
    }
}

/// Checks that the region takes `leading` and then buffers in the right memory spaces.
pub(super) fn verify_entry(ctx: &Context, body: &Body, op: Op, leading: &[Type]) -> Result<()> {
    let (found, shared) = (body.types_of(entry_arguments(body, op)), workgroup_count(ctx, body, op));
    ensure!(
        found.starts_with(leading) && found.len() - leading.len() >= shared,
        body,
        op,
        "needs its region to take {} and then {}, but it takes {}",
        Type::display_list(ctx, leading),
        plural(shared, "workgroup buffer"),
        Type::display_list(ctx, &found)
    );
    for ((keyword, _, space), buffers) in ATTRIBUTIONS.into_iter().zip(attributions(ctx, body, op, leading.len())) {
        for ty in body.types_of(buffers) {
            let fits = ty.as_memref(ctx).is_some() && AddressSpace::of(ctx, ty).is_none_or(|found| found == space);
            ensure!(fits, body, op, "needs a {keyword} buffer to be a memref in that space, not '{}'", ty.display(ctx));
        }
    }
    Ok(())
}

impl Module {
    /// The body of an empty module.
    pub fn new_body(ctx: &Context, name: Name, loc: Loc) -> Body {
        let mut state = OpState::new(Self::def(), loc);
        state.set_attr(ctx, "sym_name", name.into());
        let mut module = Body::new(state);
        module.append_block(Self(module.root()).body(&module), &[], loc);
        module
    }
}

impl Func {
    /// The types of its arguments and of its results.
    pub fn signature<'c>(self, ctx: &'c Context, body: &Body) -> Signature<'c> {
        signature_of(ctx, self.function_type(ctx, body))
    }

    /// Its workgroup and its private buffers.
    pub fn attributions<'b>(self, ctx: &Context, body: &'b Body) -> [&'b [Value]; 2] {
        attributions(ctx, body, self.0, self.signature(ctx, body).0.len())
    }
}

fn verify_module(_: &Context, body: &Body, op: Module) -> Result<()> {
    ensure!(body.entry_block(op.body(body)).is_some(), body, op, "needs a block");
    Ok(())
}

fn parse_func(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let ctx = p.ctx;
    state.set_attr(ctx, "sym_name", p.symbol_name()?.into());
    let (start, mut signature) = (p.position(), function::parse_signature(p, state, false)?);
    if signature.arguments.len() != signature.inputs.len() {
        return Err(p.error_at(start, "a 'gpu.func' needs names for its arguments"));
    }
    state.set_attr(ctx, "function_type", ctx.type_attr(ctx.function_type(&signature.inputs, &signature.results)));
    parse_attributions(p, state, &mut signature.arguments)?;
    if p.eat("kernel") {
        state.set_attr(ctx, KERNEL, Attr::UNIT);
    }
    p.keyword_attr_dict(state)?;
    p.region(state, &signature.arguments).map(drop)
}

fn print_func(p: &mut Printer<'_>, body: &Body, op: Func) {
    let ctx = p.ctx;
    p.write(" ");
    terrace_ir::symbol_name(ctx, body, op.0).into_iter().for_each(|name| p.symbol_name(name));
    function::print_signature(p, body, op.0, op.signature(ctx, body), false);
    print_attributions(p, body, op.0, op.attributions(ctx, body));
    p.write(if body.attr(ctx, op.0, KERNEL).is_some() { " kernel" } else { "" });
    let [(_, workgroup, _), (_, private, _)] = ATTRIBUTIONS;
    let shown = ["sym_name", "function_type", "arg_attrs", "res_attrs", workgroup, private, WORKGROUP_COUNT, KERNEL];
    p.keyword_attr_dict(body, op, &shown);
    function::print_body(p, body, op.0);
}

fn verify_func(ctx: &Context, body: &Body, op: Func) -> Result<()> {
    ensure!(terrace_ir::symbol_name(ctx, body, op.0).is_some(), body, op, "needs a string as its 'sym_name'");
    ensure!(!function::is_declaration(body, op.0), body, op, "needs a body");
    let (inputs, results) = op.signature(ctx, body);
    let is_kernel = body.attr(ctx, op.0, KERNEL).is_some();
    ensure!(!is_kernel || results.is_empty(), body, op, "is a kernel, so it cannot have results");
    for (attrs, types) in [(op.arg_attrs(ctx, body), inputs), (op.res_attrs(ctx, body), results)] {
        let fits = attrs.is_none_or(|attrs| attrs.len() == types.len());
        ensure!(fits, body, op, "needs one dictionary for each argument or result, if it has any");
    }
    verify_entry(ctx, body, op.0, inputs)
}

fn verify_return(ctx: &Context, body: &Body, op: Return) -> Result<()> {
    let Some(function) = body.parent_op(op.0).map(Func) else { return Ok(()) };
    crate::func::verify_returned(ctx, body, op.0, function.signature(ctx, body).1)
}

//! Calls: of functions, of intrinsics by name, and of inline assembly.

use terrace_ir::function;
use terrace_ir::interfaces::Callee;

use super::control::{check_counts, split, verify_weights};
use super::prelude::*;

ops! {
    template Bundled {
        attrs: { op_bundle_sizes: I32Array = &[], op_bundle_tags?: ArrayAttr },
        verify: verify_bundles,
    }
    template Signed { attrs: { arg_attrs?: ArrayOf<DictAttr>, res_attrs?: ArrayOf<DictAttr> } }
    template Calling {
        results: { result?: LLVM },
        attrs: { callee?: FlatSymbolRef, var_callee_type?: FuncTypeAttr, cconv as "CConv": BareCConv = CConv::C },
        interfaces: [CALL],
        verify: verify::calls::call,
        verify_symbols: verify::calls::callee,
    }

    /// Calls a function by name or, with no `callee`, the one that its first operand points to.
    Call = "llvm.call": Calling + Signed + Bundled {
        operands: { callee_operands*: LLVM, op_bundle_operands*: LLVM },
        attrs: {
            tail_call as "TailCallKind": BareTailCall = TailCall::None,
            fastmathFlags: FastMathAttr = FastMath::NONE,
            memory_effects?: MemoryEffects,
            convergent: Flag, no_unwind: Flag, will_return: Flag, no_inline: Flag, always_inline: Flag,
            inline_hint: Flag, access_groups?: ArrayOf<AccessGroup>, alias_scopes?: ArrayOf<AliasScope>,
            noalias_scopes?: ArrayOf<AliasScope>, tbaa?: ArrayOf<TbaaTag>,
        },
        format: "{ $cconv}{ $tail_call} %CALLEE(callee, callee_operands){ vararg($var_callee_type)}\
                 %BUNDLES(op_bundle_operands, op_bundle_sizes, op_bundle_tags)%attrs : \
                 %CALL_TYPE(callee_operands, result, arg_attrs, res_attrs)",
    }

    /// A call that goes on to one block when it returns, and to another when it throws.
    Invoke = "llvm.invoke": Calling + Signed + Bundled {
        operands: {
            callee_operands*: LLVM, normalDestOperands*: LLVM, unwindDestOperands*: LLVM, op_bundle_operands*: LLVM,
        },
        attrs: { branch_weights?: I32Array },
        successors: { normalDest, unwindDest },
        traits: [TERMINATOR],
        interfaces: [interfaces::Branch {
            successor_operands: |_, body, op| [1, 2].map(|group| body.operand_range(op, group)).into(),
            set_successor_operands: |_, body, op, lists| {
                (1..).zip(lists).for_each(|(group, values)| body.set_operand_group(op, group, values));
            },
        }],
        format: "{ $cconv} %CALLEE(callee, callee_operands) to $normalDest\
                 {($normalDestOperands : %type(normalDestOperands))} unwind $unwindDest\
                 {($unwindDestOperands : %type(unwindDestOperands))}{ vararg($var_callee_type)}\
                 %BUNDLES(op_bundle_operands, op_bundle_sizes, op_bundle_tags)%attrs : \
                 %CALL_TYPE(callee_operands, result, arg_attrs, res_attrs)",
        verify: [verify_weights, verify::calls::invoke],
    }

    /// Calls any of LLVM's intrinsics by name.
    CallIntrinsic = "llvm.call_intrinsic": Signed + Bundled {
        operands: { args*: LLVM, op_bundle_operands*: LLVM },
        results: { result?: LLVM },
        attrs: { intrin: StrAttr, fastmathFlags: FastMathAttr = FastMath::NONE },
        format: " $intrin($args)%BUNDLES(op_bundle_operands, op_bundle_sizes, op_bundle_tags)%attrs : \
                 %CALL_TYPE(args, result, arg_attrs, res_attrs)",
        verify: verify_intrinsic_name,
    }

    /// Runs machine instructions given as text.
    InlineAsm = "llvm.inline_asm" {
        operands: { operands*: LLVM },
        results: { res?: LLVM },
        attrs: {
            asm_string: StrAttr, constraints: StrAttr, has_side_effects: Flag, is_align_stack: Flag,
            tail_call_kind: TailCallAttr = TailCall::None, asm_dialect?: AsmDialect, operand_attrs?: ArrayAttr,
        },
        format: "{ has_side_effects$has_side_effects}{ is_align_stack$is_align_stack}\
                 { tail_call_kind = $tail_call_kind}{ asm_dialect = $asm_dialect}{ operand_attrs = $operand_attrs}\
                 %attrs $asm_string, $constraints $operands : %fn_type(operands -> res)",
        verify: verify_asm,
    }

    /// The next variadic argument.
    VaArg = "llvm.va_arg" {
        operands: { arg: POINTER },
        results: { res: LLVM },
        format: " $arg%attrs : %fn_type(arg -> res)",
    }
}

const CALL: interfaces::Call = interfaces::Call {
    callee: |_, body, op| body.property(op, 0).map_or_else(|| Callee::Value(body.operand(op, 0)), Callee::Symbol),
    arguments: |_, body, op| usize::from(is_indirect(body.def(op), body.properties(op)))..body.operand_range(op, 0).end,
};

fn is_indirect(def: &OpDef, properties: &[Option<Attr>]) -> bool {
    def != CallIntrinsic::def() && properties[0].is_none()
}

/// The arguments of a call, an invoke or a call of an intrinsic by name.
pub(crate) fn arguments(body: &Body, op: Op) -> &[Value] {
    let skipped = usize::from(is_indirect(body.def(op), body.properties(op)));
    body.operand_group(op, 0).get(skipped..).unwrap_or_default()
}

impl Call {
    /// The operands without the pointer that an indirect call starts with.
    pub fn arguments(self, body: &Body) -> &[Value] {
        arguments(body, self.0)
    }
}

impl Invoke {
    /// The operands without the pointer that an indirect call starts with.
    pub fn arguments(self, body: &Body) -> &[Value] {
        arguments(body, self.0)
    }
}

/// The tag and the values of each of an op's operand bundles.
pub fn operand_bundles<'b>(ctx: &'b Context, body: &'b Body, op: Op) -> impl Iterator<Item = (Name, &'b [Value])> {
    let tags = body.attr(ctx, op, "op_bundle_tags").and_then(|tags| tags.as_array(ctx));
    let bundles = tags.map(|tags| {
        let counts = decode_verified::<I32Array>(ctx, body.attr(ctx, op, "op_bundle_sizes"));
        let operands = body.operand_group(op, body.def(op).operands.len() - 1);
        tags.iter().filter_map(|tag| tag.as_name(ctx)).zip(split(operands, counts))
    });
    bundles.into_iter().flatten()
}

/// Reads `%a, %b : type, type)` or `)` into a field, and returns how many operands there were.
pub(super) fn parse_typed_operands(p: &mut Parser<'_>, fields: &mut ParsedFields<'_>, field: Field) -> Result<i64> {
    let (start, operands) = (p.position(), p.operands()?);
    let types = p.after(":", Parser::types)?.unwrap_or_default();
    if operands.len() != types.len() {
        let counts = (plural(operands.len(), "operand"), plural(types.len(), "type"));
        return Err(p.error_at(start, format!("there are {} here, but {}", counts.0, counts.1)));
    }
    for (&operand, ty) in operands.iter().zip(types) {
        fields.add_operand(field, operand);
        fields.add_type(field, ty);
    }
    p.expect(")").map(|()| operands.len() as i64)
}

/// `@name(%arguments)` or `%pointer(%arguments)`.
const CALLEE: Directive = Directive {
    parse: |p, fields, members| {
        if p.at_operand() {
            fields.add_operand(members[1], p.operand()?);
        } else {
            fields.state.properties[0] = Some(p.ctx.symbol_ref(p.symbol_name()?));
        }
        p.operand_list("(", ")")?.into_iter().for_each(|operand| fields.add_operand(members[1], operand));
        Ok(())
    },
    print: |p, body, op, _| {
        match body.property(op, 0) {
            Some(callee) => p.attr(callee),
            None => p.value(body.operand(op, 0)),
        }
        p.list("(", arguments(body, op).iter().copied(), ")", Printer::value);
    },
};

/// ` ["tag"(%a : type), ...]`, or nothing.
pub(crate) const BUNDLES: Directive = Directive {
    parse: |p, fields, members| {
        if !p.at("[") {
            return Ok(());
        }
        let bundles = p.list("[", "]", |p| {
            let tag = StrAttr::parse(p)?;
            p.expect("(")?;
            Ok((tag, parse_typed_operands(p, fields, members[0])?))
        })?;
        let (tags, counts): (Vec<_>, Vec<_>) = bundles.into_iter().unzip();
        if !tags.is_empty() {
            fields.state.set_property(p.ctx, members[1].index(), I32Array::encode(p.ctx, &counts));
            fields.state.set_property(p.ctx, members[2].index(), p.ctx.array(&tags));
        }
        Ok(())
    },
    print: |p, body, op, members| {
        if body.property(op, members[1].index()).is_some() {
            p.list(" [", operand_bundles(p.ctx, body, op), "]", |p, (tag, values)| {
                p.attr(tag.into());
                p.list("(", [values], ")", |p, values| p.typed_values(body, values));
            });
        }
    },
};

/// The signature, after the pointer's type in an indirect call. A typed pointer's type follows from the signature.
const CALL_TYPE: Directive = Directive {
    parse: |p, fields, members| {
        let (ctx, start) = (p.ctx, p.position());
        let indirect = is_indirect(fields.state.def, &fields.state.properties);
        let pointer =
            if indirect && !p.at("(") { Some(p.ty().and_then(|ty| p.expect(",").map(|()| ty))?) } else { None };
        let (inputs, results) = if p.at("(") {
            function::parse_signature(p, fields.state, false).map(|signature| (signature.inputs, signature.results))?
        } else {
            p.signature_or_alias().map(|(inputs, results)| (inputs[..].into(), results[..].into()))?
        };
        if results.len() > 1 || results.iter().any(|&result| is_void(ctx, result)) {
            return Err(p.error_at(start, "a call has one result that is not void, or none: '-> ()'"));
        }
        let typed = || PointerType::get(ctx, Some(FuncType::of(ctx, results.first().copied(), &inputs)), 0);
        let pointer = indirect.then(|| pointer.unwrap_or_else(typed));
        pointer.iter().chain(&inputs).for_each(|&ty| fields.add_type(members[0], ty));
        results.iter().for_each(|&ty| fields.add_type(members[1], ty));
        Ok(())
    },
    print: |p, body, op, _| {
        let (ctx, inputs, results) = (p.ctx, body.types_of(arguments(body, op)), body.result_types(op));
        if is_indirect(body.def(op), body.properties(op)) {
            let pointer = body.type_of(body.operand(op, 0));
            let implied =
                |_| pointer == PointerType::get(ctx, Some(FuncType::of(ctx, results.first().copied(), &inputs)), 0);
            if !pointee(ctx, pointer).is_some_and(implied) {
                p.list("", [pointer], ", ", Printer::ty);
            }
        }
        function::print_signature(p, body, op, (&inputs, &results), false);
        if results.is_empty() {
            p.write(" -> ()");
        }
    },
};

pub(crate) fn verify_bundles(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (def, tags) = (body.def(op), body.attr(ctx, op, "op_bundle_tags").and_then(|tags| tags.as_array(ctx)));
    let (tags, operands) = (tags.unwrap_or_default(), body.operand_group(op, def.operands.len() - 1));
    let counts = def.attr_index("op_bundle_sizes").and_then(|index| body.property(op, index));
    ensure!(tags.iter().all(|tag| tag.as_name(ctx).is_some()), body, op, "needs the tags of its bundles to be strings");
    let counts = counts.and_then(|counts| I32Array::decode(ctx, counts)).unwrap_or_default();
    check_counts(body, op, "op_bundle_sizes", counts, tags.len(), operands.len())
}

fn verify_intrinsic_name(ctx: &Context, body: &Body, op: CallIntrinsic) -> Result<()> {
    let name = op.intrin(ctx, body).as_str(ctx);
    ensure!(name.starts_with("llvm."), body, op, "needs a name that starts with 'llvm.', not {name:?}");
    Ok(())
}

fn verify_asm(ctx: &Context, body: &Body, op: InlineAsm) -> Result<()> {
    ensure!(op.tail_call_kind(ctx, body) != TailCall::MustTail, body, op, "cannot be a 'musttail' call");
    Ok(())
}

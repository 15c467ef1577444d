//! Functions.

use terrace_ir::function;

use super::prelude::*;

ops! {
    /// A function, or the declaration of one if it has no body.
    Func = "llvm.func" {
        attrs: {
            linkage: BareLinkage = Linkage::External,
            visibility as "visibility_": Visibility = Visibility::Default,
            unnamed_addr: UnnamedAddr = UnnamedAddr::None,
            cconv as "CConv": BareCConv = CConv::C,
            sym_name: SymbolName,
            function_type: FuncTypeAttr,
            arg_attrs?: ArrayOf<DictAttr>, res_attrs?: ArrayOf<DictAttr>,
            vscale_range?: VScaleRange, comdat?: SymbolRef,
            sym_visibility?: StrAttr, dso_local: Flag, section?: StrAttr, alignment?: I64Attr,
            personality?: FlatSymbolRef, garbageCollector?: StrAttr, passthrough?: ArrayAttr,
            function_entry_count?: I64Attr, memory_effects?: MemoryEffects,
            convergent: Flag, no_inline: Flag, always_inline: Flag, inline_hint: Flag, no_unwind: Flag,
            will_return: Flag, optimize_none: Flag, frame_pointer?: FramePointerAttr, uwtable_kind?: UnwindTableAttr,
            target_cpu?: StrAttr, tune_cpu?: StrAttr, target_features?: TargetFeatures, reciprocal_estimates?: StrAttr,
            prefer_vector_width?: StrAttr, no_infs_fp_math?: BoolAttr, no_nans_fp_math?: BoolAttr,
            no_signed_zeros_fp_math?: BoolAttr, denormal_fp_math?: StrAttr, denormal_fp_math_f32?: StrAttr,
            fp_contract?: StrAttr, instrument_function_entry?: StrAttr, instrument_function_exit?: StrAttr,
            arm_streaming: Flag, arm_locally_streaming: Flag, arm_streaming_compatible: Flag, arm_new_za: Flag,
            arm_in_za: Flag, arm_out_za: Flag, arm_inout_za: Flag, arm_preserves_za: Flag, vec_type_hint?: VecTypeHint,
            work_group_size_hint?: I32Array, reqd_work_group_size?: I32Array, intel_reqd_sub_group_size?: I32Attr,
        },
        regions: { body },
        traits: [ISOLATED, SYMBOL, ALLOCATION_SCOPE, AFFINE_SCOPE],
        interfaces: [optimize::inlining::CALLABLE, interfaces::Function { signature: |ctx, body, op| Func(op).signature(ctx, body) }],
        parse: parse_func,
        print: print_func,
        verify: verify::functions::function,
        verify_regions: verify::functions::contents,
        verify_symbols: verify::globals::comdat_reference,
    }
}

/// How many of the declared attributes, from the first, are keywords before the name.
const KEYWORDS: usize = 4;

/// How many of them, from the first, have a syntax of their own.
const SHOWN: usize = 10;

impl Func {
    /// The types of its fixed arguments, and of its result unless that is void.
    pub fn signature<'c>(self, ctx: &'c Context, body: &Body) -> interfaces::Signature<'c> {
        let ty = self.function_type(ctx, body);
        (ty.params(ctx), ty.results(ctx))
    }
}

/// Reads those of the op's first `count` attributes that are there, in order.
pub(super) fn parse_keywords(p: &mut Parser<'_>, state: &mut OpState, count: usize) -> Result<()> {
    for (index, attr) in state.def.attrs[..count].iter().enumerate() {
        if (attr.spec.starts)(p) {
            state.set_property(p.ctx, index, (attr.spec.parse)(p)?);
        }
    }
    Ok(())
}

fn parse_func(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let ctx = p.ctx;
    parse_keywords(p, state, KEYWORDS)?;
    state.set_attr(ctx, "sym_name", p.symbol_name()?.into());
    let (start, signature) = (p.position(), function::parse_signature(p, state, true)?);
    let refuse = |problem: String| Err(p.error_at(start, format!("an LLVM function {problem}")));
    if signature.results.len() > 1 {
        return refuse(format!("has at most one result, not {}", signature.results.len()));
    }
    if let Some(ty) = signature.inputs.iter().chain(&signature.results).find(|&&ty| !is_compatible(ctx, ty)) {
        return refuse(format!("needs types that LLVM has, unlike '{}'", ty.display(ctx)));
    }
    let result = signature.results.first().copied().unwrap_or_else(|| VoidType::get(ctx));
    if let Err(problem) = check_signature(ctx, result, &signature.inputs) {
        return refuse(problem);
    }
    let ty = FuncType::get(ctx, result, &signature.inputs, signature.variadic);
    state.set_attr(ctx, "function_type", ctx.type_attr(ty));
    if p.eat("vscale_range") {
        let least = p.between("(", ",", I32Attr::parse)?;
        state.set_attr(ctx, "vscale_range", VScaleRange::get(ctx, least, I32Attr::parse(p)?));
        p.expect(")")?;
    }
    if p.eat("comdat") {
        state.set_attr(ctx, "comdat", p.between("(", ")", SymbolRef::parse)?);
    }
    p.keyword_attr_dict(state)?;
    function::parse_body(p, state, &signature)
}

fn print_func(p: &mut Printer<'_>, body: &Body, op: Func) {
    let (ctx, attrs) = (p.ctx, Func::def().attrs);
    for (attr, slot) in attrs.iter().zip(&body.properties(op.0)[..=KEYWORDS]) {
        if let Some(value) = *slot {
            p.write(" ");
            (attr.spec.print)(p, value);
        }
    }
    function::print_signature(p, body, op.0, op.signature(ctx, body), op.function_type(ctx, body).is_variadic(ctx));
    if let Some(range) = op.vscale_range(ctx, body) {
        p.list(" vscale_range(", [range.min_range(ctx), range.max_range(ctx)], ")", Printer::attr_without_type);
    }
    if let Some(comdat) = op.comdat(ctx, body) {
        p.list(" comdat(", [comdat], ")", Printer::attr);
    }
    p.keyword_attr_dict(body, op, &std::array::from_fn::<_, SHOWN, _>(|index| attrs[index].name));
    function::print_body(p, body, op.0);
}

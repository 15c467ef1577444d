//! What stands in a module beside functions.

use terrace_ir::function;

use super::prelude::*;

ops! {
    template Linked {
        attrs: {
            sym_name: SymbolName,
            linkage: BareLinkage,
            visibility as "visibility_": Visibility = Visibility::Default,
            unnamed_addr: UnnamedAddr = UnnamedAddr::None,
            dso_local: Flag,
        },
        traits: [ISOLATED, SYMBOL],
    }

    /// A variable. Its first value is `value`, or what its region returns; with neither it is only declared.
    Global = "llvm.mlir.global": Linked {
        attrs: {
            global_type: TypeAttr, constant: Flag, thread_local as "thread_local_": Flag, externally_initialized: Flag,
            value?: AnyAttr, alignment?: I64Attr, addr_space: I32Attr = 0, section?: StrAttr, comdat?: SymbolRef,
            target_specific_attrs?: ArrayAttr, dbg_exprs?: ArrayOf<DiGlobalVariableExpression>,
        },
        regions: { initializer },
        format: " %LINKAGE(linkage)%any_order({ $visibility}{ thread_local$thread_local}{ $unnamed_addr})\
                 { constant$constant} $sym_name({$value}){ comdat($comdat)}\
                 %GLOBAL_TAIL(global_type, initializer, attrs)",
        verify: verify::globals::global,
        verify_regions: verify::globals::initializer,
        verify_symbols: verify::globals::comdat_reference,
    }

    /// Another name for the address that its region returns.
    Alias = "llvm.mlir.alias": Linked {
        attrs: { alias_type: TypeAttr, thread_local as "thread_local_": Flag },
        regions: { initializer },
        format: " %LINKAGE(linkage)%any_order({ $visibility}{ thread_local$thread_local}{ $unnamed_addr}) \
                 $sym_name%attrs : $alias_type $initializer",
        verify_regions: verify::globals::alias,
    }

    /// A function whose address another function gives when the program is loaded.
    IFunc = "llvm.mlir.ifunc": Linked {
        attrs: { i_func_type: TypeAttr, resolver: FlatSymbolRef, resolver_type: TypeAttr, address_space: I32Attr = 0 },
        format: " %LINKAGE(linkage){ $visibility}{ $unnamed_addr} $sym_name : $i_func_type, $resolver_type \
                 $resolver%attrs",
        verify_symbols: verify::globals::ifunc,
    }

    /// The functions that run when the program is loaded, lowest priority first.
    GlobalCtors = "llvm.mlir.global_ctors" {
        attrs: { ctors: ArrayOf<FlatSymbolRef>, priorities: ArrayOf<I32Attr>, data: ArrayAttr },
        format: " ctors = $ctors, priorities = $priorities, data = $data%attrs",
        verify_symbols: verify::globals::structors,
    }

    /// The functions that run when the program is unloaded, highest priority first.
    GlobalDtors = "llvm.mlir.global_dtors" {
        attrs: { dtors: ArrayOf<FlatSymbolRef>, priorities: ArrayOf<I32Attr>, data: ArrayAttr },
        format: " dtors = $dtors, priorities = $priorities, data = $data%attrs",
        verify_symbols: verify::globals::structors,
    }

    /// Holds comdat selectors.
    Comdat = "llvm.comdat" {
        attrs: { sym_name: SymbolName },
        regions: { body },
        traits: [SYMBOL, SYMBOL_TABLE, SINGLE_BLOCK, NO_TERMINATOR, NO_REGION_ARGUMENTS],
        format: " $sym_name $body%attrs",
        verify: verify::globals::comdat,
    }

    /// A group of definitions that the linker keeps or drops together.
    ComdatSelector = "llvm.comdat_selector" {
        attrs: { sym_name: SymbolName, comdat: ComdatKind },
        traits: [SYMBOL],
        format: " $sym_name $comdat%attrs",
    }

    /// Arguments for the linker.
    LinkerOptions = "llvm.linker_options" {
        attrs: { options: ArrayOf<StrAttr> },
        format: " $options%attrs",
        verify: verify::globals::in_module,
    }

    /// Settings of the whole module.
    ModuleFlags = "llvm.module_flags" {
        attrs: { flags: ArrayOf<ModuleFlag> },
        format: " $flags%attrs",
        verify: verify::globals::in_module,
    }
}

/// The linkage of a function, a global, an alias or an ifunc.
pub fn linkage_of(ctx: &Context, body: &Body, symbol: Op) -> Option<Linkage> {
    LinkageAttr::decode(ctx, body.attr(ctx, symbol, "linkage")?)
}

/// A linkage, which is always printed, and is `external` if it is left out.
const LINKAGE: Directive = Directive {
    parse: |p, fields, members| {
        let linkage =
            if BareLinkage::starts(p) { BareLinkage::parse(p)? } else { LinkageAttr::get(p.ctx, Linkage::External) };
        fields.state.set_property(p.ctx, members[0].index(), linkage);
        Ok(())
    },
    print: |p, body, op, members| {
        p.write(decode_verified::<LinkageAttr>(p.ctx, body.property(op, members[0].index())).keyword())
    },
};

/// The attributes, the type and the region. A string gives the type, and `addr_space` is printed even if it is 0.
const GLOBAL_TAIL: Directive = Directive {
    parse: |p, fields, members| {
        let ctx = p.ctx;
        p.attr_dict(fields.state)?;
        let text = fields.state.attr(ctx, "value").and_then(|value| value.as_name(ctx));
        let ty = match (p.after(":", Parser::ty)?, text) {
            (Some(ty), _) => ty,
            (None, Some(text)) => ArrayType::get(ctx, text.as_bytes(ctx).len() as u64, Type::I8),
            (None, None) => {
                return Err(Diagnostic::error(fields.state.loc, "only a string global may leave its type out"));
            }
        };
        fields.state.set_property(ctx, members[0].index(), ctx.type_attr(ty));
        if p.at("{") { p.region(fields.state, &[]).map(drop) } else { Ok(()) }
    },
    print: |p, body, op, _| {
        let (ctx, global, def) = (p.ctx, Global(op), Global::def());
        let hidden = (0..def.attrs.len()).filter(|index| def.attrs_in_format >> index & 1 == 0);
        let declared = hidden
            .filter_map(|index| Some((ctx.name(def.attrs[index].name), body.property_or_default(ctx, op, index)?)));
        p.optional_dictionary(Some(ctx.dictionary(declared.chain(body.discardable_entries(ctx, op).iter().copied()))));
        if global.value(ctx, body).and_then(|value| value.as_name(ctx)).is_none() {
            p.list(" : ", [global.global_type(ctx, body)], "", Printer::ty);
            function::print_body(p, body, op);
        }
    },
};

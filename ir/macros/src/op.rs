//! Turns op declarations into `OpDef` tables.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Error, Expr, Result};

use crate::format::{self, Field, Fields};
use crate::op_methods;
use crate::syntax::{Arity, Declaration, Member, some};

const MEMBER_KEYS: &str = "operands results attrs regions successors";
const VALUE_KEYS: &str = "traits effects parents implicit_terminator default_dialect interfaces format parse print \
                          custom_name verify verify_regions verify_symbols fold result_name argument_name";

pub fn expand(declarations: &[Declaration]) -> Result<TokenStream> {
    let ops = declarations.iter().map(expand_op).collect::<Result<Vec<_>>>()?;
    let tables = declarations.iter().map(Declaration::table);
    Ok(quote! {
        #(#ops)*
        pub(crate) static OPS: &[&terrace_ir::decl::OpDef] = &[#(&#tables),*];
    })
}

/// How a member's type is found: `Type::I1`, `make()` or `derive(field)`.
pub enum Rule<'a> {
    Fixed(&'a Expr),
    Made(&'a Expr),
    From(Field, &'a Member, &'a Expr),
}

pub fn rule<'a>(member: &'a Member, fields: &Fields<'a>) -> Result<Option<Rule<'a>>> {
    Ok(Some(match &member.value {
        None => return Ok(None),
        Some(Expr::Call(call)) if call.args.is_empty() => Rule::Made(&call.func),
        Some(Expr::Call(call)) => {
            let (field, source) = named_field(&call.args, fields)?;
            Rule::From(field, source, &call.func)
        }
        Some(fixed) => Rule::Fixed(fixed),
    }))
}

fn named_field<'a>(name: impl ToTokens, fields: &Fields<'a>) -> Result<(Field, &'a Member)> {
    fields.find(&name.to_token_stream().to_string()).ok_or_else(|| Error::new(name.span(), "no such field is declared"))
}

fn value_slot(member: &Member, fields: &Fields) -> Result<TokenStream> {
    let Member { name, arity, .. } = member;
    let constraint = some(member.kind.as_ref());
    let rule = some(rule(member, fields)?.map(|rule| match rule {
        Rule::Fixed(ty) => quote!(terrace_ir::decl::TypeRule::Fixed(#ty)),
        Rule::Made(make) => quote!(terrace_ir::decl::TypeRule::Made(#make)),
        Rule::From(field, _, derive) => quote!(terrace_ir::decl::TypeRule::From(#field, #derive)),
    }));
    Ok(quote!(terrace_ir::decl::ValueSlot { name: #name, arity: #arity, constraint: #constraint, rule: #rule }))
}

fn part(Member { name, arity, .. }: &&Member) -> TokenStream {
    quote!(terrace_ir::decl::PartDef { name: #name, arity: #arity })
}

fn effect(effect: &Expr, fields: &Fields) -> Result<TokenStream> {
    let Expr::Call(call) = effect else { return Ok(quote!(terrace_ir::decl::Effect::#effect(None))) };
    let (kind, (field, _)) = (&call.func, named_field(&call.args, fields)?);
    Ok(quote!(terrace_ir::decl::Effect::#kind(Some(#field))))
}

/// The fields of the table that hold functions. `into` lets a hook take either the typed op or a plain `Op`.
fn hooks(declaration: &Declaration) -> TokenStream {
    let Declaration { ident, settings, .. } = declaration;
    let op = quote!(#ident(op).into());
    let verify = settings.list("verify");
    let mut hooks = quote!(verify: &[#(|ctx, body, op| #verify(ctx, body, #op)),*],);
    for (key, parameters, arguments) in [
        ("parse", quote!(p, state), quote!(p, state)),
        ("print", quote!(p, body, op), quote!(p, body, #op)),
        ("verify_regions", quote!(ctx, body, op), quote!(ctx, body, #op)),
        ("verify_symbols", quote!(ctx, body, op, symbols), quote!(ctx, body, #op, symbols)),
        ("fold", quote!(ctx, body, op, constants), quote!(ctx, body, #op, constants)),
        ("result_name", quote!(ctx, body, op, index, out), quote!(ctx, body, #op, index, out)),
        ("argument_name", quote!(body, op, index), quote!(body, #op, index)),
    ] {
        let name = format_ident!("{key}");
        hooks.extend(match settings.value(key) {
            Some(Expr::Lit(text)) if key == "result_name" => {
                quote!(#name: Some(|_, _, _, _, out| out.push_str(#text)),)
            }
            Some(hook) => quote!(#name: Some(|#parameters| (#hook)(#arguments)),),
            None => quote!(),
        });
    }
    hooks
}

fn expand_op(declaration: &Declaration) -> Result<TokenStream> {
    let Declaration { docs, ident, name, settings } = declaration;
    settings.allow_only(MEMBER_KEYS, VALUE_KEYS)?;
    let fields = Fields {
        operands: settings.members("operands"),
        results: settings.members("results"),
        attrs: settings.members("attrs"),
        regions: settings.members("regions"),
        successors: settings.members("successors"),
    };
    let slots =
        |members: &[&Member]| members.iter().map(|member| value_slot(member, &fields)).collect::<Result<Vec<_>>>();
    let (operands, results) = (slots(&fields.operands)?, slots(&fields.results)?);
    let attrs = fields.attrs.iter().map(|member| member.attr_def()).collect::<Result<Vec<_>>>()?;
    let (regions, successors) = (fields.regions.iter().map(part), fields.successors.iter().map(part));
    let traits = settings.list("traits");
    let is_fixed = fields.operands.iter().chain(&fields.results).all(|member| member.arity == Arity::One);
    let has_segments = fields.operands.iter().filter(|member| member.arity != Arity::One).count() > 1
        && !traits.iter().any(|name| name.to_token_stream().to_string() == "SAME_VARIADIC_SIZE");
    let effects = settings.list("effects").into_iter().map(|item| effect(item, &fields)).collect::<Result<Vec<_>>>()?;
    let (parents, interfaces) = (settings.list("parents"), settings.list("interfaces"));
    let terminator =
        some(settings.value("implicit_terminator").map(|op| quote!(<#op as terrace_ir::decl::OpType>::def)));
    let custom_name = settings.string("custom_name")?.map_or_else(|| quote!(#name), |custom| quote!(#custom));
    let default_dialect = settings.string("default_dialect")?.map(|name| name.value()).unwrap_or_default();
    let format = settings.string("format")?.map(|format| format::compile(&format, &fields, true)).transpose()?;
    let attrs_in_format = format.as_ref().map_or(0, |format| format.shown_attrs);
    let format = some(format.map(|format| format.elements));
    let (table, doc, hooks) = (declaration.table(), declaration.doc(), hooks(declaration));
    let methods = op_methods::methods(&name.value(), &table, &fields)?;
    Ok(quote! {
        #(#docs)*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct #ident(pub terrace_ir::Op);

        #[allow(non_upper_case_globals, unused_parens, clippy::useless_conversion, clippy::redundant_closure_call)]
        static #table: terrace_ir::decl::OpDef = terrace_ir::decl::OpDef {
            doc: #doc,
            operands: &[#(#operands),*],
            results: &[#(#results),*],
            attrs: &[#(#attrs),*],
            regions: &[#(#regions),*],
            successors: &[#(#successors),*],
            is_fixed: #is_fixed,
            has_segments: #has_segments,
            traits: terrace_ir::decl::Traits::NONE #(.with(terrace_ir::decl::Traits::#traits))*,
            effects: &[#(#effects),*],
            parents: &[#(<#parents as terrace_ir::decl::OpType>::def),*],
            implicit_terminator: #terminator,
            custom_name: #custom_name,
            default_dialect: #default_dialect,
            interfaces: &[#(&#interfaces),*],
            format: #format,
            attrs_in_format: #attrs_in_format,
            #hooks
            ..terrace_ir::decl::OpDef::new(#name, &DIALECT)
        };

        impl terrace_ir::decl::OpType for #ident {
            #[inline]
            fn def() -> &'static terrace_ir::decl::OpDef {
                &#table
            }

            #[inline]
            fn from_op(op: terrace_ir::Op) -> Self {
                Self(op)
            }
        }

        impl From<#ident> for terrace_ir::Op {
            #[inline]
            fn from(op: #ident) -> Self {
                op.0
            }
        }

        #[allow(dead_code, unused_variables, unused_mut, clippy::all)]
        impl #ident {
            #methods
        }
    })
}

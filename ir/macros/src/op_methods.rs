//! The typed accessors and builders of an op.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Ident, Result};

use crate::format::{Field, Fields, Kind};
use crate::op::{Rule, rule};
use crate::syntax::{Arity, Member};

pub fn methods(op: &str, table: &Ident, fields: &Fields) -> Result<TokenStream> {
    let accessors = fields.all().map(|(field, member)| accessor(op, field, member, fields));
    let builders = builders(table, fields)?;
    Ok(quote!(#(#accessors)* #builders))
}

fn accessor_doc(op: &str, kind: Kind, Member { name, arity, .. }: &Member) -> String {
    let noun = match kind {
        Kind::Operand => "operand",
        Kind::Result => "result",
        Kind::Attr => return format!("The `{name}` attribute of `{op}`."),
        Kind::Region => "region",
        Kind::Successor => "successor",
    };
    match arity {
        Arity::One => format!("The `{name}` {noun} of `{op}`."),
        Arity::Optional => format!("The `{name}` {noun} of `{op}`, if it has one."),
        Arity::Variadic => format!("The `{name}` {noun}s of `{op}`, in order."),
    }
}

fn accessor(op: &str, Field(kind, index): Field, member: &Member, fields: &Fields) -> TokenStream {
    let (ident, index) = (&member.ident, usize::from(index));
    let doc = accessor_doc(op, kind, member);
    let (value, body) = (quote!(terrace_ir::Value), quote!(terrace_ir::Body));
    let at_fixed_place = |members: &[&Member]| members[..=index].iter().all(|member| member.arity == Arity::One);
    let (operands, results) = (quote!(body.operand_group(self.0, #index)), quote!(body.result_group(self.0, #index)));
    let (ty, read) = match (kind, member.arity) {
        (Kind::Operand, _) if at_fixed_place(&fields.operands) => (value, quote!(body.operand(self.0, #index))),
        (Kind::Operand, Arity::One) => (value, quote!(#operands[0])),
        (Kind::Operand, Arity::Optional) => (quote!(Option<#value>), quote!(#operands.first().copied())),
        (Kind::Operand, Arity::Variadic) => (quote!(&[#value]), operands),
        (Kind::Result, _) if at_fixed_place(&fields.results) => (value, quote!(body.result(self.0, #index))),
        (Kind::Result, Arity::One) => (value, quote!(#results.next().expect("the op lacks a declared result"))),
        (Kind::Result, Arity::Optional) => (quote!(Option<#value>), quote!(#results.next())),
        (Kind::Result, Arity::Variadic) => (quote!(terrace_ir::Results), results),
        (Kind::Region, Arity::One) => (quote!(terrace_ir::Region), quote!(body.regions(self.0)[#index])),
        (Kind::Region, _) => (quote!(&[terrace_ir::Region]), quote!(&body.regions(self.0)[#index..])),
        (Kind::Successor, Arity::One) => (quote!(terrace_ir::Block), quote!(body.successors(self.0)[#index])),
        (Kind::Successor, _) => (quote!(&[terrace_ir::Block]), quote!(&body.successors(self.0)[#index..])),
        (Kind::Attr, _) => {
            let ((ty, read), write, setter) = (member.attr_reader(), member.attr_writer(), member.prefixed("set_"));
            let setter_doc = format!("Replaces the `{}` attribute of `{op}`.", member.name);
            return quote! {
                #[doc = #doc]
                #[inline]
                pub fn #ident<'c>(self, ctx: &'c terrace_ir::Context, body: &#body) -> #ty {
                    let slot = body.property(self.0, #index);
                    #read
                }

                #[doc = #setter_doc]
                #[inline]
                pub fn #setter<'c>(self, ctx: &terrace_ir::Context, __body: &mut #body, #ident: #ty) {
                    __body.set_property(ctx, self.0, #index, #write);
                }
            };
        }
    };
    quote!(#[doc = #doc] #[inline] pub fn #ident(self, body: &#body) -> #ty { #read })
}

/// A builder's parameter for a member, and that parameter as a slice.
fn parameter(name: &Ident, arity: Arity, item: TokenStream) -> (TokenStream, TokenStream) {
    match arity {
        Arity::One => (quote!(#name: #item), quote!(&[#name])),
        Arity::Optional => (quote!(#name: Option<#item>), quote!(#name.as_slice())),
        Arity::Variadic => (quote!(#name: &[#item]), quote!(#name)),
    }
}

/// The type of a result that its rule gives. If the rule fails, the source's type is left for the verifier to report.
fn inferred_type(member: &Member, fields: &Fields) -> Result<Option<TokenStream>> {
    Ok(match rule(member, fields)?.filter(|_| member.arity == Arity::One) {
        Some(Rule::Fixed(ty)) => Some(quote!(#ty)),
        Some(Rule::Made(make)) => Some(quote!(#make(ctx))),
        Some(Rule::From(Field(kind, index), source, derive)) if source.arity == Arity::One => {
            let (ident, index) = (&source.ident, usize::from(index));
            let source = match kind {
                Kind::Operand => quote!(__b.type_of(#ident)),
                Kind::Result => source.prefixed("type_of_").into_token_stream(),
                _ => {
                    quote!(__state.properties[#index].and_then(|attr| attr.ty(ctx)).unwrap_or(terrace_ir::Type::NONE))
                }
            };
            Some(quote!({ let source = #source; #derive(ctx, source).unwrap_or(source) }))
        }
        _ => None,
    })
}

/// `state`, `build` and `emit`. They take the result types that no rule gives, then the operands, the required
/// attributes and the successors.
fn builders(table: &Ident, fields: &Fields) -> Result<TokenStream> {
    let (mut names, mut parameters) = (Vec::new(), Vec::new());
    let (mut steps, mut result_steps) = (Vec::new(), Vec::new());
    for member in &fields.results {
        let name = member.prefixed("type_of_");
        let (declared, slice) = parameter(&name, member.arity, quote!(terrace_ir::Type));
        match inferred_type(member, fields)? {
            Some(ty) => result_steps.push(quote!(let #name = #ty;)),
            None => {
                names.push(name);
                parameters.push(declared);
            }
        }
        result_steps.push(quote!(__state.result_types.extend_from_slice(#slice);));
    }
    for (Field(kind, index), member) in fields.all() {
        let (name, index) = (&member.ident, usize::from(index));
        let (declared, step) = match kind {
            Kind::Operand => {
                let (declared, slice) = parameter(name, member.arity, quote!(terrace_ir::Value));
                (declared, quote!(__state.add_operands(#slice);))
            }
            Kind::Successor => {
                let (declared, slice) = parameter(name, member.arity, quote!(terrace_ir::Block));
                (declared, quote!(__state.successors.extend_from_slice(#slice);))
            }
            Kind::Attr if member.is_required_attr() => {
                let (kind, write) = (member.attr_kind(), member.attr_writer());
                (quote!(#name: #kind::Value<'_>), quote!(__state.properties[#index] = #write;))
            }
            _ => continue,
        };
        names.push(name.clone());
        parameters.push(declared);
        steps.push(step);
    }
    let emit = matches!(fields.results[..], [only] if only.arity == Arity::One).then(|| {
        quote! {
            /// Builds the op and returns its result.
            #[inline]
            pub fn emit(__b: &mut terrace_ir::Builder<'_>, #(#parameters),*) -> terrace_ir::Value {
                let op = Self::build(__b, #(#names),*);
                __b.result(op.0, 0)
            }
        }
    });
    Ok(quote! {
        /// What `build` would create, to change before creating it or to morph another op into.
        #[inline]
        pub fn state(__b: &terrace_ir::Builder<'_>, #(#parameters),*) -> terrace_ir::OpState {
            let ctx = __b.ctx;
            let mut __state = terrace_ir::OpState::new(&#table, __b.loc);
            #(#steps)*
            #(#result_steps)*
            __state
        }

        /// Creates the op at the builder's place, with empty regions and no optional attributes.
        #[inline]
        pub fn build(__b: &mut terrace_ir::Builder<'_>, #(#parameters),*) -> Self {
            let state = Self::state(__b, #(#names),*);
            Self(__b.create(state))
        }

        #emit
    })
}

//! Turns declarations of types and attributes into `ParamDef` tables and typed views.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Result};

use crate::format::{self, Fields};
use crate::syntax::{Declaration, Member, some};

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Type,
    Attr,
}

pub fn expand(declarations: &[Declaration], sort: Sort) -> Result<TokenStream> {
    let items = declarations.iter().map(|declaration| expand_one(declaration, sort)).collect::<Result<Vec<_>>>()?;
    let tables = declarations.iter().map(Declaration::table);
    let list = if sort == Sort::Type { quote!(TYPES) } else { quote!(ATTRS) };
    Ok(quote! {
        #(#items)*
        pub(crate) static #list: &[&terrace_ir::decl::ParamDef] = &[#(&#tables),*];
    })
}

fn expand_one(declaration: &Declaration, sort: Sort) -> Result<TokenStream> {
    let Declaration { docs, ident, name, settings } = declaration;
    let own_key = if sort == Sort::Type { "roles" } else { "transparent" };
    settings.allow_only("params", &format!("{own_key} alias format parse print verify"))?;
    let fields = Fields { attrs: settings.members("params"), ..Fields::default() };
    let params = fields.attrs.iter().map(|member| member.attr_def()).collect::<Result<Vec<_>>>()?;
    let format = match settings.string("format")? {
        Some(format) => format::compile(&format, &fields, false)?.elements,
        None if params.is_empty() || settings.value("parse").is_some() => quote!(&[]),
        None => return Err(Error::new(ident.span(), "parameters need a `format`, or `parse` and `print`")),
    };
    let roles = settings.list("roles");
    let [alias, parse, print, verify] = ["alias", "parse", "print", "verify"].map(|key| some(settings.value(key)));
    let (table, doc) = (declaration.table(), declaration.doc());
    let (handle, intern) = match sort {
        Sort::Type => (quote!(terrace_ir::Type), quote!(ctx.intern_type(terrace_ir::TypeKind::Dialect(parametric)))),
        Sort::Attr => (quote!(terrace_ir::Attr), quote!(ctx.intern_attr(terrace_ir::AttrKind::Dialect(parametric)))),
    };
    let parameters = fields.attrs.iter().map(|member| {
        let (name, (ty, _)) = (&member.ident, member.attr_reader());
        quote!(#name: #ty)
    });
    let slots = fields.attrs.iter().map(|member| member.attr_writer());
    let accessors = fields.attrs.iter().enumerate().map(|(index, member)| {
        let doc = format!("The `{}` parameter of `{}`.", member.name, name.value());
        let (name, (ty, read)) = (&member.ident, member.attr_reader());
        quote! {
            #[doc = #doc]
            #[inline]
            pub fn #name<'c>(self, ctx: &'c terrace_ir::Context) -> #ty {
                let slot = self.0.as_dialect(ctx).and_then(|parametric| parametric.params[#index]);
                #read
            }
        }
    });
    let as_attr_value = (sort == Sort::Attr).then(|| attr_value(declaration, &fields.attrs)).transpose()?;
    Ok(quote! {
        #(#docs)*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct #ident(pub #handle);

        #[allow(non_upper_case_globals)]
        static #table: terrace_ir::decl::ParamDef = terrace_ir::decl::ParamDef {
            doc: #doc,
            params: &[#(#params),*],
            roles: &[#(terrace_ir::decl::TypeRole::#roles),*],
            alias: #alias,
            format: #format,
            parse: #parse,
            print: #print,
            verify: #verify,
            ..terrace_ir::decl::ParamDef::new(#name)
        };

        #[allow(dead_code, unused_variables, clippy::all)]
        impl #ident {
            /// The table that declares its name, parameters and syntax.
            #[inline]
            pub fn def() -> &'static terrace_ir::decl::ParamDef {
                &#table
            }

            /// The one with these parameters.
            #[inline]
            pub fn get<'c>(ctx: &terrace_ir::Context, #(#parameters),*) -> #handle {
                let parametric = terrace_ir::decl::Parametric::new(ctx, &#table, &[#(#slots),*]);
                #intern
            }

            /// The typed view, if it is one of these.
            #[inline]
            pub fn cast(ctx: &terrace_ir::Context, handle: #handle) -> Option<Self> {
                (handle.as_dialect(ctx)?.def == &#table).then_some(Self(handle))
            }

            #(#accessors)*
        }

        #as_attr_value
    })
}

/// Lets ops declare attributes of this kind. The value of a `transparent` one is that of its only parameter.
fn attr_value(declaration: &Declaration, params: &[&Member]) -> Result<TokenStream> {
    let (ident, description) = (&declaration.ident, format!("a #{} attribute", declaration.name.value()));
    let (value, decode, encode) = match (declaration.settings.value("transparent"), params) {
        (None, _) => (quote!(Self), quote!(view), quote!(value.0)),
        (Some(_), [only]) => {
            let (name, (ty, _)) = (&only.ident, only.attr_reader());
            (ty, quote!(view.#name(ctx)), quote!(Self::get(ctx, value)))
        }
        (Some(_), _) => return Err(Error::new(ident.span(), "a transparent attribute has exactly one parameter")),
    };
    Ok(quote! {
        #[allow(unused_variables)]
        impl terrace_ir::decl::values::AttrValue for #ident {
            type Value<'c> = #value;

            const DESCRIPTION: &'static str = #description;

            fn decode(ctx: &terrace_ir::Context, attr: terrace_ir::Attr) -> Option<Self::Value<'_>> {
                Self::cast(ctx, attr).map(|view| #decode)
            }

            fn encode(ctx: &terrace_ir::Context, value: Self::Value<'_>) -> terrace_ir::Attr {
                #encode
            }

            fn parse(p: &mut terrace_ir::Parser<'_>) -> terrace_ir::Result<terrace_ir::Attr> {
                p.stripped_attr(Self::def())
            }

            fn print(p: &mut terrace_ir::Printer<'_>, attr: terrace_ir::Attr) {
                p.stripped_attr(attr);
            }

            fn starts(p: &terrace_ir::Parser<'_>) -> bool {
                p.at_stripped_attr(Self::def())
            }
        }
    })
}

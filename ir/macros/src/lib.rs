//! The declaration macros of Terrace's IR. Use them through `terrace-ir`; `docs/dialects.md` describes their language.
//!
//! A declaration becomes a static table, which one parser, printer and verifier interpret, and a few inline accessors.
//! That keeps builds short however many ops there are.

mod format;
mod op;
mod op_methods;
mod parametric;
mod syntax;

use proc_macro::TokenStream;

/// Declares ops of the dialect `DIALECT` that is in scope, and lists them in `OPS`.
#[proc_macro]
pub fn ops(input: TokenStream) -> TokenStream {
    expand(input, op::expand)
}

/// Declares a dialect's types, and lists them in `TYPES`.
#[proc_macro]
pub fn types(input: TokenStream) -> TokenStream {
    expand(input, |declarations| parametric::expand(declarations, parametric::Sort::Type))
}

/// Declares a dialect's attributes, and lists them in `ATTRS`.
#[proc_macro]
pub fn attrs(input: TokenStream) -> TokenStream {
    expand(input, |declarations| parametric::expand(declarations, parametric::Sort::Attr))
}

fn expand(
    input: TokenStream,
    generate: fn(&[syntax::Declaration]) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let file = syn::parse::<syntax::Declarations>(input);
    file.and_then(|file| generate(&file.0)).unwrap_or_else(syn::Error::into_compile_error).into()
}

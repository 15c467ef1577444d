//! Reads declarations, and merges templates into them.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, Ident, LitStr, Result, Token, Type, braced, bracketed};

#[derive(Clone, Copy, PartialEq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

impl ToTokens for Arity {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::One => quote!(terrace_ir::decl::Arity::One),
            Self::Optional => quote!(terrace_ir::decl::Arity::Optional),
            Self::Variadic => quote!(terrace_ir::decl::Arity::Variadic),
        });
    }
}

/// `name`, `name?` or `name*`, then `: kind` and `= value` where they apply.
#[derive(Clone)]
pub struct Member {
    /// The name in the text format.
    pub name: String,
    /// The name in Rust.
    pub ident: Ident,
    pub arity: Arity,
    /// A type constraint, or a kind of attribute.
    pub kind: Option<Type>,
    /// A type rule, or a default.
    pub value: Option<Expr>,
}

impl Parse for Member {
    fn parse(input: ParseStream) -> Result<Self> {
        let written = Ident::parse_any(input)?;
        let mut name = written.unraw().to_string();
        let mut snake = String::new();
        for (previous, letter) in std::iter::once('_').chain(name.chars()).zip(name.chars()) {
            if letter.is_ascii_uppercase() && previous.is_ascii_lowercase() {
                snake.push('_');
            }
            snake.push(letter.to_ascii_lowercase());
        }
        let ident = match syn::parse_str::<Ident>(&snake) {
            Ok(_) => Ident::new(&snake, written.span()),
            Err(_) => Ident::new_raw(&snake, written.span()),
        };
        if input.parse::<Option<Token![as]>>()?.is_some() {
            name = input.parse::<LitStr>()?.value();
        }
        let optional = input.parse::<Option<Token![?]>>()?.map(|_| Arity::Optional);
        let arity = optional.or(input.parse::<Option<Token![*]>>()?.map(|_| Arity::Variadic)).unwrap_or(Arity::One);
        let kind = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { name, ident, arity, kind, value })
    }
}

impl Member {
    /// Whether this attribute is a `Flag`, whose accessors use `bool`.
    pub fn is_flag(&self) -> bool {
        matches!(&self.kind, Some(Type::Path(kind)) if kind.path.is_ident("Flag"))
    }

    pub fn is_required_attr(&self) -> bool {
        self.arity == Arity::One && self.value.is_none() && !self.is_flag()
    }

    /// `<Kind as AttrValue>`.
    pub fn attr_kind(&self) -> TokenStream {
        let kind = &self.kind;
        quote!(<#kind as terrace_ir::decl::values::AttrValue>)
    }

    pub fn attr_def(&self) -> Result<TokenStream> {
        let Self { name, kind, .. } = self;
        if kind.is_none() || self.arity == Arity::Variadic {
            return Err(Error::new(self.ident.span(), "write `name: Kind`, `name?: Kind` or `name: Kind = default`"));
        }
        let (optional, attr_kind) = (!self.is_required_attr(), self.attr_kind());
        let default = some(self.value.as_ref().map(|value| quote!(|ctx| #attr_kind::encode(ctx, #value))));
        Ok(quote!(terrace_ir::decl::AttrDef {
            name: #name,
            spec: terrace_ir::decl::values::AttrSpec::of::<#kind>(),
            optional: #optional,
            default: #default,
        }))
    }

    /// The Rust type of this attribute's value, which may borrow for `'c`, and the expression that reads it from `slot`.
    pub fn attr_reader(&self) -> (TokenStream, TokenStream) {
        let (kind, attr_kind) = (&self.kind, self.attr_kind());
        let decode = quote!(terrace_ir::decl::values::decode_verified::<#kind>(ctx, slot));
        match (&self.value, self.arity) {
            _ if self.is_flag() => (quote!(bool), quote!(slot.is_some())),
            (Some(default), _) => {
                (quote!(#attr_kind::Value<'c>), quote!(if slot.is_some() { #decode } else { #default }))
            }
            (None, Arity::Optional) => (quote!(Option<#attr_kind::Value<'c>>), quote!(slot.map(|_| #decode))),
            (None, _) => (quote!(#attr_kind::Value<'c>), decode),
        }
    }

    /// The expression that turns the variable of this name, of the reader's type, into an `Option<Attr>`.
    pub fn attr_writer(&self) -> TokenStream {
        let (ident, attr_kind) = (&self.ident, self.attr_kind());
        match (&self.value, self.arity) {
            _ if self.is_flag() => quote!(#ident.then_some(terrace_ir::Attr::UNIT)),
            (None, Arity::Optional) => quote!(#ident.map(|value| #attr_kind::encode(ctx, value))),
            _ => quote!(Some(#attr_kind::encode(ctx, #ident))),
        }
    }

    pub fn prefixed(&self, prefix: &str) -> Ident {
        format_ident!("{prefix}{}", self.ident)
    }
}

/// An `Option` as an expression.
pub fn some(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}

/// The `key: value` pairs of a declaration. Lists add to a template's; a single value replaces the template's.
#[derive(Clone, Default)]
pub struct Settings {
    members: Vec<(Ident, Member)>,
    values: Vec<(Ident, Expr)>,
}

impl Parse for Settings {
    fn parse(input: ParseStream) -> Result<Self> {
        let (mut settings, content) = (Self::default(), {
            let content;
            braced!(content in input);
            content
        });
        while !content.is_empty() {
            let key: Ident = content.parse()?;
            content.parse::<Token![:]>()?;
            let list;
            if content.peek(syn::token::Brace) {
                braced!(list in content);
                let members = Punctuated::<Member, Token![,]>::parse_terminated(&list)?;
                settings.members.extend(members.into_iter().map(|member| (key.clone(), member)));
            } else if content.peek(syn::token::Bracket) {
                bracketed!(list in content);
                let values = Punctuated::<Expr, Token![,]>::parse_terminated(&list)?;
                settings.values.extend(values.into_iter().map(|value| (key.clone(), value)));
            } else {
                settings.values.push((key, content.parse()?));
            }
            if !content.is_empty() {
                content.parse::<Token![,]>()?;
            }
        }
        Ok(settings)
    }
}

impl Settings {
    fn extend(&mut self, other: Self) {
        for (key, member) in other.members {
            match self.members.iter_mut().find(|(_, old)| old.name == member.name) {
                Some(old) => *old = (key, member),
                None => self.members.push((key, member)),
            }
        }
        self.values.extend(other.values);
    }

    pub fn members(&self, key: &str) -> Vec<&Member> {
        self.members.iter().filter(|(other, _)| other == key).map(|(_, member)| member).collect()
    }

    pub fn list(&self, key: &str) -> Vec<&Expr> {
        self.values.iter().filter(|(other, _)| other == key).map(|(_, value)| value).collect()
    }

    pub fn value(&self, key: &str) -> Option<&Expr> {
        self.list(key).pop()
    }

    pub fn string(&self, key: &str) -> Result<Option<LitStr>> {
        self.value(key).map(|value| syn::parse2(value.to_token_stream())).transpose()
    }

    /// Refuses any key that is not among the names, which have spaces between them.
    pub fn allow_only(&self, member_keys: &str, value_keys: &str) -> Result<()> {
        let members = self.members.iter().map(|(key, _)| (key, member_keys));
        let mut keys = members.chain(self.values.iter().map(|(key, _)| (key, value_keys)));
        match keys.find(|(key, known)| !known.split(' ').any(|name| key == &name)) {
            Some((key, known)) => Err(Error::new(key.span(), format!("a key with such a value is one of: {known}"))),
            None => Ok(()),
        }
    }
}

/// `Name = "dialect.name": Template + Other { settings }`
pub struct Declaration {
    pub docs: Vec<Attribute>,
    pub ident: Ident,
    pub name: LitStr,
    pub settings: Settings,
}

impl Declaration {
    /// The doc comment, on one line.
    pub fn doc(&self) -> String {
        let text =
            |doc: &Attribute| syn::parse2::<LitStr>(doc.meta.require_name_value().ok()?.value.to_token_stream()).ok();
        self.docs.iter().filter_map(text).map(|line| line.value().trim().to_owned()).collect::<Vec<_>>().join(" ")
    }

    /// The name of the static that holds its table.
    pub fn table(&self) -> Ident {
        format_ident!("DEF_{}", self.ident)
    }
}

pub struct Declarations(pub Vec<Declaration>);

impl Parse for Declarations {
    fn parse(input: ParseStream) -> Result<Self> {
        let (mut templates, mut declarations) = (Vec::<(Ident, Settings)>::new(), Vec::new());
        while !input.is_empty() {
            let docs = input.call(Attribute::parse_outer)?;
            let first: Ident = input.parse()?;
            let (ident, name) = if first == "template" {
                (input.parse()?, None)
            } else {
                input.parse::<Token![=]>()?;
                (first, Some(input.parse()?))
            };
            let mut settings = Settings::default();
            if input.parse::<Option<Token![:]>>()?.is_some() {
                for base in Punctuated::<Ident, Token![+]>::parse_separated_nonempty(input)? {
                    let template = templates.iter().find(|(other, _)| *other == base);
                    settings
                        .extend(template.ok_or_else(|| Error::new(base.span(), "no such template above"))?.1.clone());
                }
            }
            if input.parse::<Option<Token![;]>>()?.is_none() {
                settings.extend(input.parse()?);
            }
            match name {
                Some(name) => declarations.push(Declaration { docs, ident, name, settings }),
                None => templates.push((ident, settings)),
            }
        }
        Ok(Self(declarations))
    }
}

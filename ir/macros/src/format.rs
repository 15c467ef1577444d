//! Compiles an assembly format into a list of `Element`s.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, LitStr, Result};

use crate::syntax::Member;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Operand,
    Result,
    Attr,
    Region,
    Successor,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Field(pub Kind, pub u8);

impl ToTokens for Field {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let variant = match self.0 {
            Kind::Operand => quote!(Operand),
            Kind::Result => quote!(Result),
            Kind::Attr => quote!(Attr),
            Kind::Region => quote!(Region),
            Kind::Successor => quote!(Successor),
        };
        let index = self.1;
        tokens.extend(quote!(terrace_ir::decl::Field::#variant(#index)));
    }
}

/// The members of one declaration, by kind.
#[derive(Default)]
pub struct Fields<'a> {
    pub operands: Vec<&'a Member>,
    pub results: Vec<&'a Member>,
    pub attrs: Vec<&'a Member>,
    pub regions: Vec<&'a Member>,
    pub successors: Vec<&'a Member>,
}

impl<'a> Fields<'a> {
    pub fn all(&self) -> impl Iterator<Item = (Field, &'a Member)> {
        let lists = [
            (Kind::Operand, &self.operands),
            (Kind::Result, &self.results),
            (Kind::Attr, &self.attrs),
            (Kind::Region, &self.regions),
            (Kind::Successor, &self.successors),
        ];
        lists
            .into_iter()
            .flat_map(|(kind, list)| (0..).zip(list).map(move |(index, &member)| (Field(kind, index), member)))
    }

    pub fn find(&self, name: &str) -> Option<(Field, &'a Member)> {
        self.all().find(|(_, member)| member.name == name || member.ident == name)
    }
}

pub struct Format {
    pub elements: TokenStream,
    /// One bit for each attribute that it shows.
    pub shown_attrs: u128,
}

pub fn compile(format: &LitStr, fields: &Fields, is_op: bool) -> Result<Format> {
    let text = format.value();
    let mut compiler = Compiler {
        rest: &text,
        fields,
        is_op,
        mentioned: Vec::new(),
        typed: Vec::new(),
        anchor: None,
        has_attrs: false,
    };
    let compiled = compiler.sequence().and_then(|elements| compiler.check_complete().map(|()| elements));
    let elements = compiled.map_err(|message| Error::new(format.span(), message))?;
    let attrs = compiler.mentioned.iter().filter(|field| field.0 == Kind::Attr);
    Ok(Format { elements, shown_attrs: attrs.fold(0, |bits, field| bits | 1 << field.1) })
}

type Step<T> = std::result::Result<T, String>;

struct Compiler<'a> {
    rest: &'a str,
    fields: &'a Fields<'a>,
    is_op: bool,
    /// The fields whose values are shown, and those whose types are.
    mentioned: Vec<Field>,
    typed: Vec<Field>,
    /// The current group's anchor: the field marked `^`, or else its first.
    anchor: Option<Field>,
    has_attrs: bool,
}

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

impl<'a> Compiler<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Step<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}` at `{}`", self.rest)) }
    }

    fn word(&mut self) -> &'a str {
        let (word, rest) = self.rest.split_at(self.rest.find(|letter| !is_word(letter)).unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    fn field(&mut self) -> Step<Field> {
        let name = self.word();
        let (field, _) = self.fields.find(name).ok_or_else(|| format!("`{name}` is not declared"))?;
        if self.eat("^") || self.anchor.is_none() {
            self.anchor = Some(field);
        }
        Ok(field)
    }

    /// Names with commas between them.
    fn field_list(&mut self) -> Step<Vec<Field>> {
        let mut fields = Vec::new();
        while self.rest.starts_with(is_word) {
            // A directive whose last argument is `attrs` reads and prints the other attributes itself.
            if self.rest.starts_with("attrs)") {
                self.has_attrs = self.eat("attrs");
                break;
            }
            fields.push(self.field()?);
            self.eat(", ");
        }
        Ok(fields)
    }

    fn sequence(&mut self) -> Step<TokenStream> {
        let mut elements = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', '}']) {
            elements.push(if self.eat("$") {
                let field = self.field()?;
                if field.0 == Kind::Result {
                    return Err("a result shows only as `%type(name)`".into());
                }
                self.mentioned.push(field);
                quote!(Field(#field))
            } else if self.eat("%") {
                self.directive()?
            } else if self.eat("{") {
                self.group()?
            } else {
                self.text()
            });
        }
        Ok(quote!(&[#(terrace_ir::decl::Element::#elements),*]))
    }

    fn text(&mut self) -> TokenStream {
        let mut printed = String::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['$', '%', '{', '|', '}']) {
            self.eat("\\");
            let mut letters = self.rest.chars();
            printed.extend(letters.next());
            self.rest = letters.as_str();
        }
        let mut tokens = Vec::new();
        let mut rest = printed.trim_start();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|letter| !is_word(letter) && letter != '.').unwrap_or(rest.len());
            let length = if rest.starts_with("->") { 2 } else { word.max(first.len_utf8()) };
            tokens.push(&rest[..length]);
            rest = rest[length..].trim_start();
        }
        quote!(Text { printed: #printed, tokens: &[#(#tokens),*] })
    }

    fn group(&mut self) -> Step<TokenStream> {
        let outer = self.anchor.take();
        let then = self.sequence()?;
        let anchor = self.anchor.ok_or("a group needs a field whose presence decides it")?;
        let otherwise = if self.eat("|") { self.sequence()? } else { quote!(&[]) };
        self.expect("}")?;
        self.anchor = outer.or(Some(anchor));
        Ok(quote!(Group { anchor: #anchor, then: #then, otherwise: #otherwise }))
    }

    fn directive(&mut self) -> Step<TokenStream> {
        let name = self.word();
        if !self.is_op && name != "struct" && name != "qualified" && name != "any_order" {
            return Err(format!("`%{name}` is only for ops"));
        }
        if name == "attrs" || name == "keyword_attrs" {
            self.has_attrs = true;
            let keyword = name != "attrs";
            return Ok(quote!(Attrs(#keyword)));
        }
        self.expect("(")?;
        let mut fields = self.field_list()?;
        let element = match (name, fields.as_slice()) {
            ("type", &[field @ Field(Kind::Operand | Kind::Result, _)]) => quote!(Types(#field)),
            ("qualified", &[Field(Kind::Attr, index)]) => quote!(Qualified(#index)),
            ("type" | "qualified", _) => return Err(format!("`%{name}` takes one field of the right kind")),
            ("fn_type", inputs) => {
                self.rest = self.rest.trim_start();
                self.expect("->")?;
                self.rest = self.rest.trim_start();
                let results = self.field_list()?;
                let element = quote!(FunctionType { inputs: &[#(#inputs),*], results: &[#(#results),*] });
                fields.extend(results);
                element
            }
            ("struct", _) => {
                if fields.is_empty() {
                    fields.extend(self.fields.all().map(|(field, _)| field).filter(|field| field.0 == Kind::Attr));
                }
                quote!(Struct(&[#(#fields),*]))
            }
            ("any_order", _) => {
                let mut groups = Vec::new();
                while self.eat("{") {
                    groups.push(self.group()?);
                }
                quote!(AnyOrder(&[#(terrace_ir::decl::Element::#groups),*]))
            }
            _ => {
                let path: syn::Ident = syn::parse_str(name).map_err(|_| format!("`%{name}` is not a directive"))?;
                // A directive may give a field's values, its types, or both.
                self.typed.extend(&fields);
                quote!(Custom(&#path, &[#(#fields),*]))
            }
        };
        self.expect(")")?;
        if name.ends_with("type") { &mut self.typed } else { &mut self.mentioned }.extend(fields);
        Ok(element)
    }

    /// A format that leaves something out would print text that cannot be read back.
    fn check_complete(&self) -> Step<()> {
        if !self.rest.is_empty() {
            return Err(format!("`{}` is outside any group", self.rest));
        }
        if self.is_op && !self.has_attrs {
            return Err("the format needs `%attrs` or `%keyword_attrs`".into());
        }
        for (field, member) in self.fields.all() {
            let must_show = if field.0 == Kind::Attr { !self.is_op } else { field.0 != Kind::Result };
            if must_show && !self.mentioned.contains(&field) {
                return Err(format!("the format does not show `{}`", member.name));
            }
            if matches!(field.0, Kind::Operand | Kind::Result) && member.value.is_none() && !self.typed.contains(&field)
            {
                return Err(format!("the type of `{}` is neither in the format nor given by a rule", member.name));
            }
        }
        Ok(())
    }
}

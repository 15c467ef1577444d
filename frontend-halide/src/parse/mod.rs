//! Reads the text that Halide prints. There are no semicolons, so what continues an expression must be on its line.

mod expr;
mod stmt;

use terrace_ir::{Context, Diagnostic, Loc, MAX_NESTING, Result, SourceId, bail};

use crate::tree::{Function, Module};
use crate::unsupported;

/// Reads a file that Halide 21's `compile_to_lowered_stmt` wrote.
pub fn parse(ctx: &Context, source: SourceId) -> Result<Module> {
    let mut parser = Parser { source, text: ctx.source_text(source), at: 0, depth: 0 };
    let mut module = Module::default();
    while !parser.next_line().is_empty() {
        let loc = parser.loc();
        match parser.word() {
            "module" if parser.eat("name=") => parser.skip_line(),
            "buffer" => {
                let (name, loc) = parser.name()?;
                // This buffer is printed, and holds text in another language.
                if name.ends_with("_gpu_source_kernels") {
                    return Err(unsupported::error(loc, unsupported::GPU));
                }
                module.buffers.push((name, loc));
                parser.skip_line();
            }
            linkage @ ("internal" | "external" | "external_plus_metadata" | "external_plus_argv") => {
                module.functions.push(parser.function(linkage != "internal")?);
            }
            _ => {
                let error = Diagnostic::error(loc, "expected a module, a buffer or a function of Halide's");
                return Err(error.with_help("the input is the text that 'compile_to_lowered_stmt' writes, not HTML"));
            }
        }
    }
    Ok(module)
}

struct Parser<'a> {
    source: SourceId,
    text: &'a str,
    at: usize,
    depth: u32,
}

/// Halide prints names as the user gave them, and puts spaces around a minus sign.
fn is_in_word(c: char) -> bool {
    !c.is_whitespace() && !"()[]{},*/%<>=!&|\"+;".contains(c)
}

impl<'a> Parser<'a> {
    /// The text from the next token on this line.
    fn rest(&mut self) -> &'a str {
        self.skip(|c| c.is_whitespace() && c != '\n')
    }

    /// The text from the next token, on whichever line.
    fn next_line(&mut self) -> &'a str {
        self.skip(char::is_whitespace)
    }

    fn skip_line(&mut self) {
        self.skip(|c| c != '\n');
    }

    fn skip(&mut self, skipped: fn(char) -> bool) -> &'a str {
        let rest = self.text[self.at..].trim_start_matches(skipped);
        self.at = self.text.len() - rest.len();
        rest
    }

    fn loc(&mut self) -> Loc {
        self.rest();
        Loc::at(self.source, self.at)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token);
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    /// A word and then a space, which tells it from a buffer or a function of that name.
    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.rest().strip_prefix(keyword).is_some_and(|rest| rest.starts_with(char::is_whitespace)) && self.eat(keyword)
    }

    fn eat_keyword_on_any_line(&mut self, keyword: &str) -> bool {
        let start = self.at;
        self.next_line();
        let is_next = self.eat_keyword(keyword);
        self.at = if is_next { self.at } else { start };
        is_next
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    fn expected(&mut self, what: &str) -> Diagnostic {
        let ending = if self.rest().trim_start().is_empty() { ", but the file ends" } else { "" };
        Diagnostic::error(self.loc(), format!("expected {what}{ending}"))
    }

    /// It may be empty.
    fn word(&mut self) -> &'a str {
        let before = self.rest();
        &before[..before.len() - self.skip(is_in_word).len()]
    }

    fn name(&mut self) -> Result<(String, Loc)> {
        let loc = self.loc();
        match self.word() {
            "" => Err(self.expected("a name")),
            name => Ok((name.to_owned(), loc)),
        }
    }

    /// Items between commas, up to a closing parenthesis.
    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected("',' or ')'"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            bail!(self.loc(), "this is nested more than {MAX_NESTING} levels deep");
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.descend()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn function(&mut self, is_pipeline: bool) -> Result<Function> {
        self.expect("func")?;
        let (name, loc) = self.name()?;
        self.expect("(")?;
        Ok(Function { name, loc, is_pipeline, arguments: self.list(Self::name)?, body: self.block()? })
    }
}

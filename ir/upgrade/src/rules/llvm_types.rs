//! The LLVM dialect's types before it shared the builtin ones: `!llvm<"float*">`, `!llvm.i64` and `!llvm.vec<4 x i8>`.

use terrace_ir::MAX_NESTING;

use super::join;
use crate::editor::Editor;
use crate::text::Text;
use crate::tokens::Kind;

/// Respells the token `at`, which starts a type of the dialect or is inside one.
pub(super) fn respell<'t>(text: &Text<'t>, editor: &mut Editor<'_, 't>, at: usize) -> Option<()> {
    let (token, parameters) = (text.token(at), text.inside(at + 1, "<"));
    let word = token.strip_prefix("!llvm.").unwrap_or(token);
    match word {
        "!llvm" | "type" => {
            let [quoted] = text.read(parameters?, "S")?;
            let ty = Reader::whole(quoted.strip_prefix('"')?.strip_suffix('"')?)?;
            editor.replace(text.piece(at, quoted.end + 1), with_prefix(&ty));
        }
        "vec" => {
            let (size, element) = match text.read(parameters?, "? x N x *") {
                Some([size, element]) => (format!("[{size}]"), element),
                None => text.read(parameters?, "N x *").map(|[size, element]| (size.to_string(), element))?,
            };
            let first = text.token(element.first);
            let first = number(first.trim_start_matches("!llvm.")).map_or_else(|| with_prefix(first), str::to_owned);
            editor.replace(text.piece(at, element.first + 1), format_args!("vector<{size}x{first}"));
        }
        _ if text.is(at, Kind::Word) || text.is(at, Kind::Type) => {
            editor.replace_token(at, number(word).filter(|&new| new != token)?);
        }
        _ => return None,
    }
    Some(())
}

/// The builtin type for one of LLVM's integer and float types.
fn number(word: &str) -> Option<&str> {
    Some(match word {
        "half" => "f16",
        "bfloat" => "bf16",
        "float" => "f32",
        "double" => "f64",
        "x86_fp80" => "f80",
        "fp128" => "f128",
        _ => word.strip_prefix('i')?.parse::<u32>().ok().map(|_| word)?,
    })
}

/// A type as it is written inside one of the dialect's, as it is written outside.
pub(super) fn with_prefix(ty: &str) -> String {
    let own = ["ptr", "array", "struct", "func", "void", "token", "label", "metadata", "ppc_fp128"];
    if own.iter().any(|name| ty.starts_with(name)) { format!("!llvm.{ty}") } else { ty.to_owned() }
}

/// Reads a type in the syntax of LLVM IR, and writes it as it is written inside one of the dialect's.
struct Reader<'a> {
    rest: &'a str,
    depth: u32,
}

impl<'a> Reader<'a> {
    fn whole(text: &'a str) -> Option<String> {
        let mut reader = Self { rest: text, depth: 0 };
        reader.ty().filter(|_| reader.rest.trim().is_empty())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn word(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let length = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_.$".contains(c)).unwrap_or(text.len());
        self.rest = &text[length..];
        (length > 0).then(|| &text[..length])
    }

    fn ty(&mut self) -> Option<String> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_NESTING)?;
        let (depth, mut ty) = (self.depth, self.without_suffixes()?);
        while self.depth <= MAX_NESTING {
            ty = if self.eat("*") {
                format!("ptr<{ty}>")
            } else if self.eat("addrspace(") {
                let space = self.word()?;
                self.expect(")").and_then(|()| self.expect("*")).map(|()| format!("ptr<{ty}, {space}>"))?
            } else if self.eat("(") {
                format!("func<{ty} ({})>", self.list(")")?)
            } else {
                self.depth = depth - 1;
                return Some(ty);
            };
            self.depth += 1;
        }
        None
    }

    fn without_suffixes(&mut self) -> Option<String> {
        if self.eat("%") {
            let name = self.word()?;
            if !self.eat("= type") {
                return Some(format!("struct<\"{name}\">"));
            }
            let fields = if self.eat("opaque") { "opaque".to_owned() } else { self.fields()? };
            Some(format!("struct<\"{name}\", {fields}>"))
        } else if ["{", "<{"].iter().any(|opener| self.rest.trim_start().starts_with(opener)) {
            self.fields().map(|fields| format!("struct<{fields}>"))
        } else if self.eat("[") {
            self.repeated("]").map(|(size, element)| format!("array<{size} x {element}>"))
        } else if self.eat("<") {
            let (open, close) = if self.eat("vscale x") { ("[", "]") } else { ("", "") };
            self.repeated(">").map(|(size, element)| format!("vector<{open}{size}{close}x{}>", with_prefix(&element)))
        } else {
            self.word().map(|word| number(word).unwrap_or(word).to_owned())
        }
    }

    /// `4 x float`.
    fn repeated(&mut self, closer: &str) -> Option<(&'a str, String)> {
        let (size, (), element) = (self.word()?, self.expect("x")?, self.ty()?);
        self.expect(closer).map(|()| (size, element))
    }

    fn fields(&mut self) -> Option<String> {
        let (packed, closer) = if self.eat("<") { ("packed ", "}>") } else { ("", "}") };
        self.expect("{")?;
        self.list(closer).map(|fields| format!("{packed}({fields})"))
    }

    fn list(&mut self, closer: &str) -> Option<String> {
        let mut types = Vec::new();
        while !self.eat(closer) {
            if !types.is_empty() {
                self.expect(",")?;
            }
            types.push(if self.eat("...") { "...".to_owned() } else { self.ty()? });
        }
        Some(join(types))
    }
}

//! Reading the input file.

use std::fmt::Write;
use std::io::Read;
use std::ops::Range;
use std::path::PathBuf;

use clap::Args;

use super::{Failure, Outcome, system};
use crate::ir::{self, Body, Context, ParseOptions, SourceId};
use crate::older::{self, Syntax};

#[derive(Args)]
pub struct Input {
    /// The input; '-' is standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Carry ops, types and attributes of unknown dialects through unchecked
    #[arg(long)]
    allow_unregistered_dialect: bool,

    /// Also read the syntax of older versions of MLIR
    #[arg(long)]
    upgrade: bool,

    /// Compile on one thread; the output is the same
    #[arg(long)]
    mlir_disable_threading: bool,
}

impl Input {
    /// Reads the file's whole text into the context.
    pub fn load(&self, ctx: &mut Context) -> Outcome<SourceId> {
        self.read(ctx, true)
    }

    /// Reads a file that is only to be parsed as MLIR, so that the text of its large constants need not be kept.
    pub fn load_mlir(&self, ctx: &mut Context) -> Outcome<SourceId> {
        // What an unknown dialect has between its brackets is kept as text.
        self.read(ctx, self.allow_unregistered_dialect)
    }

    fn read(&self, ctx: &mut Context, keeps_text: bool) -> Outcome<SourceId> {
        ctx.set_threading(ctx.threading() && !self.mlir_disable_threading);
        let file = Some(self.file.as_path()).filter(|file| file.as_os_str() != "-");
        let name = file.map_or_else(|| "<stdin>".to_owned(), |file| file.display().to_string());
        let failure = |error| Failure::Error(format!("cannot read '{name}': {error}"));
        let ((mut stream, size), mut bytes) = (system::open(file).map_err(failure)?, Vec::new());
        stream.by_ref().take(4).read_to_end(&mut bytes).map_err(failure)?;
        if bytes.starts_with(b"ML\xefR") {
            return Err(Failure::Error(format!(
                "'{name}' is MLIR bytecode; 'mlir-opt {name} -o text.mlir' turns it into text"
            )));
        }
        if bytes.starts_with(b"BC\xc0\xde") {
            return Err(Failure::Error(format!("'{name}' is LLVM bitcode; 'llvm-dis {name}' turns it into text")));
        }
        if keeps_text {
            stream.read_to_end(&mut bytes).map_err(failure)?;
            return Ok(ctx.add_source(&name, decode(bytes)));
        }
        ctx.read_source(name.clone(), (&mut bytes.chain(stream), size), decode).map_err(failure)
    }

    /// Reads, parses and verifies the whole file.
    pub fn module(&self, ctx: &mut Context) -> Outcome<Body> {
        let source = self.load_mlir(ctx)?;
        Ok(self.parse(ctx, source, 0..ctx.source_text(source).len(), self.options())?)
    }

    pub fn options(&self) -> ParseOptions {
        ParseOptions::default().allow_unregistered(self.allow_unregistered_dialect)
    }

    /// Parses and verifies a part of the file.
    pub fn parse(
        &self,
        ctx: &Context,
        source: SourceId,
        part: Range<usize>,
        options: ParseOptions,
    ) -> ir::Result<Body> {
        older::read(ctx, source, part, options, if self.upgrade { Syntax::Older } else { Syntax::Today })
    }
}

/// UTF-8, or UTF-16 with a byte order mark. A byte that is not UTF-8 becomes its `\XX` escape, which keeps its value
/// in a string and is harmless in a comment.
fn decode(bytes: Vec<u8>) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit));
    match bytes[..] {
        [0xFF, 0xFE, ..] => String::from_utf16_lossy(&utf16(u16::from_le_bytes)),
        [0xFE, 0xFF, ..] => String::from_utf16_lossy(&utf16(u16::from_be_bytes)),
        _ => String::from_utf8(bytes).unwrap_or_else(|error| {
            error.as_bytes().utf8_chunks().fold(String::new(), |mut text, chunk| {
                text.push_str(chunk.valid());
                chunk.invalid().iter().for_each(|byte| write!(text, "\\{byte:02X}").unwrap_or_default());
                text
            })
        }),
    }
}

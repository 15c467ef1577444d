//! Reads PTX as LLVM prints it.

use std::collections::HashMap;
use std::ops::Range;

use crate::instruction::{Instruction, Operand, SPECIAL_REGISTERS};
use crate::memory::{Memory, to_bytes};
use crate::types::Type;

/// The address of a launch's dynamic shared memory.
pub const DYNAMIC_SHARED: u64 = 1 << 24;

pub struct Module {
    /// A function's address is its position here.
    pub functions: Vec<Function>,
    /// What each block starts with.
    pub shared: Memory,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    /// Both are places in the frame.
    pub results: Vec<Range<usize>>,
    pub parameters: Vec<Range<usize>>,
    pub frame_bytes: usize,
    pub registers: usize,
    pub most_threads: Option<u64>,
    /// Empty if the driver supplies the function.
    pub body: Vec<Instruction>,
    pub labels: HashMap<usize, usize>,
}

struct Reader<'a> {
    module: Module,
    global: &'a mut Memory,
    symbols: HashMap<&'a str, Operand>,
    /// The function that is being read, and its own names.
    function: Function,
    locals: HashMap<&'a str, Operand>,
}

impl Module {
    /// Puts the module's global variables in `global`. The error is the first statement that is not understood.
    pub fn read(text: &str, global: &mut Memory) -> Result<Self, String> {
        let is_ignored =
            |line: &&str| [".version", ".target", ".address_size"].iter().any(|directive| line.starts_with(directive));
        let lines = text.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
        let text = lines.filter(|line| !is_ignored(line)).collect::<Vec<_>>().join(" ");
        let module = Self { functions: Vec::new(), shared: Memory::starting_at(1024) };
        let (symbols, function, locals) = Default::default();
        let mut reader = Reader { module, global, symbols, function, locals };
        let (mut rest, mut depth) = (text.trim_start(), 0);
        while !rest.is_empty() {
            let statement;
            (statement, rest) = next_statement(rest);
            match statement {
                "{" => depth += 1,
                "}" if depth == 1 => {
                    depth = 0;
                    reader.end_function();
                }
                "}" => depth -= 1,
                _ => reader.statement(statement).ok_or_else(|| format!("the simulator does not know '{statement}'"))?,
            }
        }
        Ok(reader.module)
    }
}

fn is_header(text: &str) -> bool {
    text.split_whitespace().take(2).any(|word| matches!(word, ".entry" | ".func"))
}

/// A brace, a label, a function's header, or all up to and with a semicolon. Then what follows it.
fn next_statement(text: &str) -> (&str, &str) {
    let word = text.split_whitespace().next().unwrap_or_default();
    let end = if text.starts_with(['{', '}']) {
        1
    } else if word.ends_with(':') {
        word.len()
    } else {
        let ends: &[char] = if is_header(text) { &[';', '{'] } else { &[';'] };
        text.find(ends).map_or(text.len(), |at| at + usize::from(text[at..].starts_with(';')))
    };
    (&text[..end], text[end..].trim_start())
}

/// Splits at the commas outside brackets.
fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = text.split(move |letter| {
        depth += i32::from("{[(".contains(letter)) - i32::from("}])".contains(letter));
        letter == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}

fn number(text: &str) -> Option<u64> {
    let text = text.trim_end_matches('U');
    match text.split_at_checked(2) {
        Some(("0x" | "0f" | "0d", digits)) => u64::from_str_radix(digits, 16).ok(),
        _ => text.parse::<i128>().ok().map(|number| number as u64),
    }
}

struct Variable<'a> {
    name: &'a str,
    element_bytes: usize,
    bytes: usize,
    alignment: usize,
}

impl<'a> Variable<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let words: Vec<_> = text.split_whitespace().collect();
        let size = |word| if word == "b128" { Some(16) } else { Type::parse(word).map(Type::bytes) };
        let element_bytes = words.iter().find_map(|word| size(word.strip_prefix('.')?))?;
        let (name, count) = words.last()?.split_once('[').unwrap_or((words.last()?, "1]"));
        let count = if count == "]" { 0 } else { count.strip_suffix(']')?.parse().ok()? };
        let stated = words.windows(2).find(|pair| pair[0] == ".align").and_then(|pair| pair[1].parse().ok());
        Some(Self {
            name,
            element_bytes,
            bytes: count * element_bytes,
            alignment: element_bytes.max(stated.unwrap_or(1)),
        })
    }
}

impl<'a> Reader<'a> {
    fn statement(&mut self, text: &'a str) -> Option<()> {
        if let Some(label) = text.strip_suffix(':') {
            let Operand::Register(key) = self.operand(label)? else { return None };
            self.function.labels.insert(key, self.function.body.len());
            return Some(());
        }
        if is_header(text) {
            return self.header(text);
        }
        let text = text.strip_suffix(';')?;
        match text.split_whitespace().find(|word| !matches!(*word, ".visible" | ".weak" | ".extern"))? {
            ".pragma" => {}
            ".reg" => _ = self.register(text.split_whitespace().last()?.split('<').next()?),
            ".local" | ".param" => _ = self.in_frame(text)?,
            ".shared" => {
                let Variable { name, bytes, .. } = Variable::parse(text)?;
                let address = if bytes == 0 { DYNAMIC_SHARED } else { self.module.shared.allocate(bytes).ok()? };
                self.symbols.insert(name, Operand::Constant(address));
            }
            ".global" | ".const" => self.global_variable(text)?,
            _ => self.instruction(text)?,
        }
        Some(())
    }

    fn header(&mut self, text: &'a str) -> Option<()> {
        let mut rest = text.split_once(".entry").or(text.split_once(".func"))?.1.trim_start();
        if rest.starts_with('(') {
            (self.function.results, rest) = self.parameters(rest)?;
        }
        let (name, rest) = rest.split_at(rest.find('(')?);
        let (name, (parameters, directives)) = (name.trim(), self.parameters(rest)?);
        (self.function.name, self.function.parameters) = (name.into(), parameters);
        for directive in directives.trim_end_matches(';').split('.').skip(1).filter(|it| it.trim() != "noreturn") {
            let sizes = split_list(directive.strip_prefix("maxntid")?).map(number);
            self.function.most_threads = Some(sizes.product::<Option<u64>>()?);
        }
        if !self.symbols.contains_key(name) {
            self.symbols.insert(name, Operand::Constant(self.module.functions.len() as u64));
            self.module.functions.push(Function { name: name.into(), ..Function::default() });
        }
        if text.ends_with(';') {
            self.end_function();
        }
        Some(())
    }

    fn parameters(&mut self, text: &'a str) -> Option<(Vec<Range<usize>>, &'a str)> {
        let (list, rest) = text[1..].split_once(')')?;
        Some((split_list(list).map(|parameter| self.in_frame(parameter)).collect::<Option<_>>()?, rest))
    }

    fn end_function(&mut self) {
        let function = std::mem::take(&mut self.function);
        if let Some(declared) = self.module.functions.iter_mut().find(|it| it.name == function.name) {
            *declared = function;
        }
        self.locals.clear();
    }

    fn in_frame(&mut self, text: &'a str) -> Option<Range<usize>> {
        let Variable { name, bytes, alignment, .. } = Variable::parse(text)?;
        let start = self.function.frame_bytes.next_multiple_of(alignment);
        self.function.frame_bytes = start + bytes;
        self.locals.insert(name, Operand::Frame(start));
        Some(start..start + bytes)
    }

    fn global_variable(&mut self, text: &'a str) -> Option<()> {
        let (declaration, values) = text.split_once('=').unwrap_or((text, ""));
        let Variable { name, element_bytes, bytes, .. } = Variable::parse(declaration)?;
        let (address, mut contents) = (self.global.allocate(bytes).ok()?, vec![0; bytes]);
        for (cell, value) in contents.chunks_mut(element_bytes).zip(split_list(values.trim_matches([' ', '{', '}']))) {
            let value = value.trim_start_matches("generic(").trim_end_matches(')');
            let Operand::Constant(value) = self.operand(value)? else { return None };
            to_bytes(value, cell);
        }
        self.global.insert(address, contents);
        self.symbols.insert(name, Operand::Constant(address));
        Some(())
    }

    fn instruction(&mut self, text: &'a str) -> Option<()> {
        let first_word = |text: &'a str| text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let (guard, text) = match text.strip_prefix('@').map(first_word) {
            Some((guard, rest)) => (self.operand(guard)?, rest),
            None => (Operand::Constant(1), text),
        };
        let (name, operands) = first_word(text);
        let operands = split_list(operands).map(|group| {
            let parts = group.split(['{', '}', '[', ']', '(', ')', ',', '|', '+']).map(str::trim);
            parts.filter(|part| !part.is_empty()).map(|part| self.operand(part)).collect()
        });
        let instruction = Instruction::decode(guard, name, operands.collect::<Option<_>>()?)?;
        self.function.body.push(instruction);
        Some(())
    }

    fn register(&mut self, name: &'a str) -> Operand {
        let register = Operand::Register(self.function.registers);
        self.function.registers += 1;
        self.locals.insert(name, register);
        register
    }

    /// A label gets a register's number too, since it may be used before its place is known.
    fn operand(&mut self, text: &'a str) -> Option<Operand> {
        if let Some(&known) = self.locals.get(text).or(self.symbols.get(text)) {
            return Some(known);
        }
        if let Some(negated) = text.strip_prefix('!') {
            let Operand::Register(index) = self.operand(negated)? else { return None };
            return Some(Operand::Not(index));
        }
        // The declaration `%r<9>` is kept under `%r`.
        let is_numbered = text.starts_with('%') && self.locals.contains_key(text.trim_end_matches(char::is_numeric));
        match text {
            "%clock" | "%clock64" => Some(Operand::Clock),
            "WARP_SZ" => Some(Operand::Constant(32)),
            _ if is_numbered || text == "_" || text.starts_with('$') => Some(self.register(text)),
            _ => (SPECIAL_REGISTERS.iter().position(|&name| name == text).map(Operand::Special))
                .or(number(text).map(Operand::Constant)),
        }
    }
}

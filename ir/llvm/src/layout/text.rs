//! LLVM's data layout strings, such as `e-p:32:32-i64:64`.

use super::{Alignment, DataLayout, PointerLayout, set};

impl Alignment {
    /// From numbers of bits. The preferred one defaults to the other.
    pub(super) fn from_bits(abi: u64, preferred: Option<u64>) -> Result<Self, &'static str> {
        let preferred = preferred.unwrap_or(abi);
        if ![abi, preferred].iter().all(|&bits| bits.is_power_of_two() && bits >= 8) {
            return Err("an alignment is a power of two of bits, and at least 8");
        }
        if preferred < abi {
            return Err("the preferred alignment cannot be below the ABI one");
        }
        Ok(Self { abi: abi / 8, preferred: preferred / 8 })
    }
}

impl DataLayout {
    /// Reads one of LLVM's layout strings. What it leaves out has LLVM's default, in which `i64` is aligned to 4.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self { structs: Alignment { abi: 1, preferred: 8 }, ..Self::default() };
        layout.integers.pop();
        set(&mut layout.integers, 64, Alignment { abi: 4, preferred: 8 });
        for entry in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(entry).map_err(|problem| format!("the entry {entry:?} is not valid: {problem}"))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, entry: &str) -> Result<(), &'static str> {
        let (letters, rest) = entry.split_at(entry.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(entry.len()));
        if letters == "m" {
            return Ok(());
        }
        let number = |text: &str| if text.is_empty() { Ok(0) } else { text.parse::<u32>() };
        let numbers: Vec<_> = rest.split(':').map(number).collect::<Result<_, _>>().map_err(|_| "it needs numbers")?;
        let alignment =
            |abi: u32, rest: &[u32]| Alignment::from_bits(abi.into(), rest.first().map(|&bits| bits.into()));
        match (letters, &numbers[..]) {
            ("e" | "E", [0]) => self.big_endian = letters == "E",
            ("i", &[bits @ (1..), abi, ref rest @ ..]) => set(&mut self.integers, bits, alignment(abi, rest)?),
            ("f", &[bits @ (1..), abi, ref rest @ ..]) => set(&mut self.floats, bits, alignment(abi, rest)?),
            ("v", &[bits @ (1..), abi, ref rest @ ..]) => set(&mut self.vectors, bits, alignment(abi, rest)?),
            ("a", &[0, abi, ref rest @ ..]) => self.structs = alignment(abi.max(8), rest)?,
            ("p" | "pu" | "pe", &[space, bits @ (1..), abi, ref rest @ ..]) => {
                let index_bits = rest.get(1).copied().unwrap_or(bits);
                set(&mut self.pointers, space, PointerLayout { bits, alignment: alignment(abi, rest)?, index_bits });
            }
            ("S" | "A" | "G" | "P" | "Fi" | "Fn", [_]) | ("n" | "ni" | "s", _) => {}
            _ => return Err("LLVM has no such entry"),
        }
        Ok(())
    }
}

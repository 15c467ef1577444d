//! Reading a source from a stream. The digits of a large `dense<"0x...">` go straight to their bytes, since as text they
//! would take twice the memory of the constant itself.

use std::io::{self, Read};
use std::sync::Arc;

use crate::parse::hex_pair;
use crate::source::Extract;
use crate::{Context, SourceId};

const OPENING: &[u8] = b"dense<\"0x";

/// What the text keeps in place of the digits.
pub(crate) const ELLIPSIS: &str = "...";

/// A constant with fewer digits stays in the text.
const LEAST_DIGITS: usize = 4096;

/// How much is read at a time. It stays in the cache while it is worked on.
const CHUNK: u64 = 1 << 17;

struct Reader<'a> {
    stream: &'a mut dyn Read,
    text: Vec<u8>,
}

fn are_digits(bytes: &[u8]) -> bool {
    // Without an early exit the loop is vectorised.
    bytes.iter().fold(true, |all, byte| all & byte.is_ascii_hexdigit())
}

impl Reader<'_> {
    /// False at the end.
    fn read_more(&mut self) -> io::Result<bool> {
        (&mut *self.stream).take(CHUNK).read_to_end(&mut self.text).map(|count| count > 0)
    }

    /// Takes out of the text the digits from `start` on, if there are many and a quote ends them.
    fn take_digits(&mut self, start: usize) -> io::Result<Option<Vec<u8>>> {
        while self.text.len() < start + LEAST_DIGITS && self.read_more()? {}
        if !self.text.get(start..start + LEAST_DIGITS).is_some_and(are_digits) {
            return Ok(None);
        }
        let mut data = Vec::new();
        loop {
            let rest = &self.text[start..];
            let blocks = rest.chunks_exact(256).take_while(|block| are_digits(block)).count() * 256;
            let count = blocks + rest[blocks..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            let is_cut_off = count == rest.len();
            data.extend(rest[..count].as_chunks().0.iter().map(|&[high, low]| hex_pair(high, low)));
            self.text.drain(start..start + count / 2 * 2);
            if !(is_cut_off && self.read_more()?) {
                break;
            }
        }
        if self.text.get(start) != Some(&b'"') {
            // The parser is to see what is wrong.
            let digits = data
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .map(|digit| b"0123456789ABCDEF"[usize::from(digit)]);
            self.text.splice(start..start, digits);
            return Ok(None);
        }
        data.shrink_to_fit();
        Ok(Some(data))
    }
}

impl Context {
    /// As [`Self::add_source`], for MLIR text of about `size` bytes that `decode` turns into UTF-8 piece by piece. The
    /// source's text lacks the digits of large constants, so it serves only for parsing registered dialects.
    #[doc(hidden)]
    pub fn read_source(
        &self,
        name: String,
        (stream, size): (&mut dyn Read, usize),
        decode: fn(Vec<u8>) -> String,
    ) -> io::Result<SourceId> {
        let (mut reader, finder) = (Reader { stream, text: Vec::new() }, memchr::memmem::Finder::new(OPENING));
        reader.text.try_reserve(size.saturating_add(1))?;
        let (mut found, mut searched) = (Vec::new(), 0);
        loop {
            if let Some(at) = finder.find(&reader.text[searched..]) {
                searched += at + OPENING.len();
                found.extend(reader.take_digits(searched)?.map(|data| (searched, data)));
                continue;
            }
            searched = searched.max(reader.text.len().saturating_sub(OPENING.len()));
            if !reader.read_more()? {
                break;
            }
        }
        if found.is_empty() {
            return Ok(self.add_source(name, decode(reader.text)));
        }
        let (mut text, mut extracts, mut copied) = (String::with_capacity(reader.text.len()), Vec::new(), 0);
        for (start, data) in found {
            let piece = decode(reader.text[copied..start].to_vec());
            text.push_str(piece.strip_prefix('\u{feff}').filter(|_| copied == 0).unwrap_or(&piece));
            extracts.push(Extract { offset: text.len(), data: Arc::new(data) });
            text.push_str(ELLIPSIS);
            copied = start;
        }
        text.push_str(&decode(reader.text.split_off(copied)));
        Ok(self.add_source_with_extracts(name, text, extracts))
    }
}

//! Reading the attributes of functions, calls, parameters and globals.

use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use terrace_dialect_llvm::{self as llvm, Access};
use terrace_ir::{Attr, Name, Result, Type};

use super::Importer;
use super::lexer::Kind;

/// Every keyword, in the order in which LLVM lists a function's attributes.
const KEYWORDS: &str = "allocalign allocptr alwaysinline builtin cold convergent coro_only_destroy_when_complete \
    coro_elide_safe dead_on_return dead_on_unwind disable_sanitizer_instrumentation fn_ret_thunk_extern hot \
    hybrid_patchable immarg inreg inlinehint jumptable minsize mustprogress naked nest noalias nobuiltin nocallback \
    nocapture nocf_check nocreateundeforpoison nodivergencesource noduplicate noext nofree noimplicitfloat noinline \
    nomerge noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind \
    nonlazybind nonnull null_pointer_is_valid optforfuzzing optdebug optsize optnone presplitcoroutine readnone \
    readonly returned returns_twice signext safestack sanitize_address sanitize_alloc_token sanitize_hwaddress \
    sanitize_memtag sanitize_memory sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking \
    sanitize_thread sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq \
    sspstrong strictfp swiftasync swifterror swiftself willreturn writable writeonly zeroext byref byval elementtype \
    inalloca preallocated sret align allockind allocsize captures dereferenceable dereferenceable_or_null memory \
    nofpclass alignstack uwtable vscale_range range initializes argmemonly inaccessiblememonly \
    inaccessiblemem_or_argmemonly";

static RANKS: LazyLock<FxHashMap<&str, usize>> = LazyLock::new(|| KEYWORDS.split(' ').zip(0..).collect());

/// What may be done to other, argument, inaccessible and `errno` memory, and to a target's two kinds.
pub(super) type Memory = [Access; 6];

pub(super) const ANY_MEMORY: Memory = [Access::ReadWrite; 6];

#[derive(Clone, Copy)]
pub(super) enum Attribute<'c> {
    /// A keyword, with its number, type or range if it has one.
    Keyword(&'c str, Option<Attr>),
    Memory(Memory),
    /// `"key"` or `"key"="value"`.
    Text(Name, Option<Name>),
}

impl<'c> Attribute<'c> {
    /// Tells it from other attributes, and sorts it among them.
    pub fn key(&self, ctx: &'c terrace_ir::Context) -> (usize, &'c [u8]) {
        match *self {
            Self::Keyword(keyword, _) => (RANKS[keyword], &[]),
            Self::Memory(_) => (RANKS["memory"], &[]),
            Self::Text(key, _) => (usize::MAX, key.as_bytes(ctx)),
        }
    }
}

/// The attributes of each group that has been used, by its number in the outline.
pub(super) type Groups<'c> = FxHashMap<usize, Rc<[Attribute<'c>]>>;

/// The value of a keyword among attributes.
pub(super) fn find(attributes: &[Attribute<'_>], wanted: &str) -> Option<Attr> {
    attributes.iter().find_map(|attribute| match *attribute {
        Attribute::Keyword(keyword, value) if keyword == wanted => value,
        _ => None,
    })
}

impl<'c> Importer<'c> {
    /// Reads any number of attributes and references to groups of them.
    pub(super) fn attributes(&mut self) -> Result<Vec<Attribute<'c>>> {
        let mut all = Vec::new();
        loop {
            if self.token.kind == Kind::Hash && !self.token.bare().starts_with("dbg_") {
                all.extend_from_slice(&self.attribute_group()?);
            } else if !self.attribute(&mut all)? {
                return Ok(all);
            }
        }
    }

    fn attribute_group(&mut self) -> Result<Rc<[Attribute<'c>]>> {
        // LLVM takes a group that is not defined to be empty.
        let reference = self.advance();
        let Some(index) = self.outline.attribute_groups.find(&reference.id()) else { return Ok(Rc::default()) };
        if let Some(group) = self.groups.get(&index) {
            return Ok(group.clone());
        }
        let mut group = Vec::new();
        self.read_item(self.outline.attribute_groups.items[index], |this| {
            this.expect("{")?;
            while this.attribute(&mut group)? {}
            if this.eat("}") { Ok(()) } else { Err(this.expected("an attribute or '}'")) }
        })?;
        Ok(self.groups.entry(index).or_insert(group.into()).clone())
    }

    /// Reads one attribute, and returns false if none is next.
    fn attribute(&mut self, all: &mut Vec<Attribute<'c>>) -> Result<bool> {
        if self.token.kind == Kind::String {
            let (key, value) = (self.string()?, self.after("=", Self::string)?);
            all.push(Attribute::Text(key, value.filter(|value| !value.as_bytes(self.ctx).is_empty())));
            return Ok(true);
        }
        if self.token.kind != Kind::Word || !RANKS.contains_key(self.token.text) {
            return Ok(false);
        }
        let (ctx, keyword) = (self.ctx, self.advance().text);
        let number = |value: i64| Some(ctx.int(Type::I64, value));
        let value = match keyword {
            "align" | "alignstack" if self.at("(") => number(self.parenthesized(Self::alignment)?),
            "align" | "alignstack" => {
                self.eat("=");
                number(self.alignment()?)
            }
            "dereferenceable" | "dereferenceable_or_null" => {
                number(self.parenthesized(|this| this.number::<u64>("a number of bytes"))? as i64)
            }
            "byref" | "byval" | "elementtype" | "inalloca" | "preallocated" | "sret" => {
                Some(ctx.type_attr(self.parenthesized(Self::ty)?))
            }
            "allockind" => number(self.parenthesized(Self::allocation_kind)?),
            "allocsize" => {
                let (size, count) = self.parenthesized(Self::one_or_two_numbers)?;
                number(i64::from(size) << 32 | i64::from(count.unwrap_or(u32::MAX)))
            }
            "vscale_range" => {
                let (least, most) = self.parenthesized(Self::one_or_two_numbers)?;
                let [least, most] = [least, most.unwrap_or(least)].map(|bound| ctx.int(Type::I32, bound.into()));
                Some(llvm::VScaleRange::get(ctx, least, most))
            }
            "uwtable" => {
                let kind = |this: &mut Self| this.expect_with("'sync' or 'async'", llvm::UnwindTable::from_keyword);
                let kind = if self.at("(") { self.parenthesized(kind)? } else { llvm::UnwindTable::Async };
                Some(llvm::UnwindTableAttr::get(ctx, kind))
            }
            "range" => Some(self.parenthesized(Self::range)?),
            "memory" => return self.memory().map(|memory| all.push(Attribute::Memory(memory))).map(|()| true),
            "captures" | "nofpclass" | "initializes" | "dead_on_return" if self.at("(") => {
                // The dialect can only say that nothing is captured. The others are promises that can be dropped.
                if keyword == "captures" && self.peek().text == "none" {
                    all.push(Attribute::Keyword("nocapture", None));
                }
                return self.skip().map(|()| true);
            }
            _ => None,
        };
        all.push(Attribute::Keyword(keyword, value));
        Ok(true)
    }

    pub(super) fn alignment(&mut self) -> Result<i64> {
        let bytes = |text: &str| text.parse::<u64>().ok().filter(|&bytes| bytes.is_power_of_two() && bytes <= 1 << 32);
        self.expect_with("an alignment that is a power of two", bytes).map(|bytes| bytes as i64)
    }

    fn one_or_two_numbers(&mut self) -> Result<(u32, Option<u32>)> {
        let number = |this: &mut Self| this.number("a 32-bit number");
        Ok((number(self)?, self.after(",", number)?))
    }

    fn allocation_kind(&mut self) -> Result<i64> {
        const KINDS: [&str; 6] = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
        self.expect_with("kinds of allocation, such as \"alloc,zeroed\"", |text| {
            let mut kinds = text.strip_prefix('"')?.strip_suffix('"')?.split(',');
            kinds.try_fold(0, |bits, kind| Some(bits | 1 << KINDS.iter().position(|&known| known == kind)?))
        })
    }

    fn range(&mut self) -> Result<Attr> {
        let (ctx, ty) = (self.ctx, self.ty()?);
        let bound = |text: &str| Some(ctx.ap_int(ty, super::literals::integer(text, ty.int_width(ctx)?)?));
        let lower = self.expect_with("an integer of an integer type", bound)?;
        self.expect(",")?;
        Ok(llvm::ConstantRange::get(ctx, lower, self.expect_with("an integer", bound)?))
    }

    fn memory(&mut self) -> Result<Memory> {
        const PLACES: [&str; 5] = ["argmem:", "inaccessiblemem:", "errnomem:", "target_mem0:", "target_mem1:"];
        let mut memory = [Access::None; 6];
        self.list("(", ")", |this| {
            let place = this.eat_with(|text| PLACES.iter().position(|&place| place == text));
            let access = this.expect_with("'none', 'read', 'write' or 'readwrite'", Access::from_keyword)?;
            place.map_or(0..6, |place| place + 1..place + 2).for_each(|place| memory[place] = access);
            Ok(())
        })?;
        Ok(memory)
    }
}

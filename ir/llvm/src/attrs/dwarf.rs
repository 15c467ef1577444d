//! The keywords and flags of debug information.

use terrace_ir::decl::prelude::*;

/// The name is printed bare, so it must read back as one word.
fn is_word_after(prefix: &str, name: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

/// A kind of attribute that is one of DWARF's names, kept as its text.
macro_rules! dwarf_names {
    ($($Name:ident $prefix:literal $description:literal;)*) => {$(
        attr_value!(pub $Name: Name = $description,
            |ctx, attr| attr.as_name(ctx).filter(|name| is_word_after($prefix, name.as_str(ctx))), |value| value.into(),

            fn parse(p: &mut Parser<'_>) -> Result<Attr> {
                if Self::starts(p) { p.keyword().map(|name| p.ctx.string(name)) } else { Err(p.expected($description)) }
            }

            fn print(p: &mut Printer<'_>, attr: Attr) {
                p.write(decode_verified::<Self>(p.ctx, Some(attr)).as_str(p.ctx));
            }

            fn starts(p: &Parser<'_>) -> bool {
                p.peek_keyword().is_some_and(|name| is_word_after($prefix, name))
            }
        );
    )*};
}

dwarf_names! {
    DwarfTag "DW_TAG_" "a DWARF tag, such as DW_TAG_member";
    DwarfLanguage "DW_LANG_" "a DWARF language, such as DW_LANG_C";
    DwarfEncoding "DW_ATE_" "a DWARF encoding, such as DW_ATE_signed";
    DwarfConvention "DW_CC_" "a DWARF calling convention, such as DW_CC_normal";
    DwarfOperation "DW_OP_" "a DWARF operation, such as DW_OP_deref";
}

keyword_enum! {
    /// How much debug information a compile unit gives.
    pub enum EmissionKind: I64 {
        None = 0 => "None", Full = 1 => "Full", LineTablesOnly = 2 => "LineTablesOnly",
        DebugDirectivesOnly = 3 => "DebugDirectivesOnly",
    }
}

keyword_enum! {
    /// Which index of names a compile unit gets.
    pub enum NameTableKind: I64 { Default = 0 => "Default", Gnu = 1 => "GNU", None = 2 => "None", Apple = 3 => "Apple" }
}

/// Flags with LLVM's numbers. One is written as its name, and several as `"A|B"`.
macro_rules! quoted_flags {
    ($($Name:ident $description:literal $names:ident;)*) => {$(
        attr_value!(pub $Name: u32 = $description,
            |ctx, attr| attr.as_i64(ctx)?.try_into().ok(), |value| ctx.int(Type::I64, value.into()),

            fn parse(p: &mut Parser<'_>) -> Result<Attr> {
                parse_flags(p, $names).map(|flags| Self::encode(p.ctx, flags))
            }

            fn print(p: &mut Printer<'_>, attr: Attr) {
                print_flags(p, $names, decode_verified::<Self>(p.ctx, Some(attr)));
            }
        );

        impl $Name {
            /// The bits of the flag with this name.
            pub fn named(name: &str) -> Option<u32> {
                $names.iter().find(|flag| flag.0 == name).map(|flag| flag.1)
            }
        }
    )*};
}

quoted_flags! {
    DiFlags "a set of flags of a type or a variable" NODE_FLAGS;
    SubprogramFlags "a set of flags of a function" SUBPROGRAM_FLAGS;
}

#[rustfmt::skip]
const NODE_FLAGS: &[(&str, u32)] = &[
    ("Zero", 0), ("Public", 3), ("Private", 1), ("Protected", 2), ("Bit0", 1), ("Bit1", 2), ("FwdDecl", 1 << 2),
    ("AppleBlock", 1 << 3), ("ReservedBit4", 1 << 4), ("Virtual", 1 << 5), ("Artificial", 1 << 6), ("Explicit", 1 << 7),
    ("Prototyped", 1 << 8), ("ObjcClassComplete", 1 << 9), ("ObjectPointer", 1 << 10), ("Vector", 1 << 11),
    ("StaticMember", 1 << 12), ("LValueReference", 1 << 13), ("RValueReference", 1 << 14), ("ExportSymbols", 1 << 15),
    ("VirtualInheritance", 3 << 16), ("SingleInheritance", 1 << 16), ("MultipleInheritance", 2 << 16),
    ("IntroducedVirtual", 1 << 18), ("BitField", 1 << 19), ("NoReturn", 1 << 20), ("TypePassByValue", 1 << 22),
    ("TypePassByReference", 1 << 23), ("EnumClass", 1 << 24), ("Thunk", 1 << 25), ("NonTrivial", 1 << 26),
    ("BigEndian", 1 << 27), ("LittleEndian", 1 << 28), ("AllCallsDescribed", 1 << 29),
];

#[rustfmt::skip]
const SUBPROGRAM_FLAGS: &[(&str, u32)] = &[
    ("Virtual", 1), ("PureVirtual", 1 << 1), ("LocalToUnit", 1 << 2), ("Definition", 1 << 3), ("Optimized", 1 << 4),
    ("Pure", 1 << 5), ("Elemental", 1 << 6), ("Recursive", 1 << 7), ("MainSubprogram", 1 << 8), ("Deleted", 1 << 9),
    ("ObjCDirect", 1 << 11),
];

fn parse_flags(p: &mut Parser<'_>, names: &[(&str, u32)]) -> Result<u32> {
    let (start, text) = (p.position(), p.keyword_or_string("flags")?.as_str(p.ctx));
    text.split('|').map(str::trim).try_fold(0, |flags, word| match names.iter().find(|(name, _)| *name == word) {
        Some((_, bits)) => Ok(flags | bits),
        None => Err(p
            .error_at(start, format!("there is no flag '{word}'"))
            .with_suggestion(word, names.iter().map(|flag| flag.0))),
    })
}

/// Takes the first name that fits each bit.
fn print_flags(p: &mut Printer<'_>, names: &[(&str, u32)], mut flags: u32) {
    let mut take = |bits: u32| (bits != 0 && flags & bits == bits).then(|| flags &= !bits).is_some();
    let present: Vec<_> = names.iter().filter(|flag| take(flag.1)).map(|flag| flag.0).collect();
    p.keyword_or_string(&present.join("|"));
}

//! Kinds of attribute that are written as keywords and held as integers.

/// Declares an enum that is an [`AttrValue`](crate::decl::values::AttrValue): a keyword in a format, and an integer
/// attribute of the given type in the generic form.
///
/// ```
/// terrace_ir::keyword_enum! {
///     /// Which way to round.
///     pub enum Rounding: I32 { Down = 0 => "down", Up = 1 => "up" }
/// }
/// assert_eq!(Rounding::from_keyword("up"), Some(Rounding::Up));
/// ```
#[macro_export]
macro_rules! keyword_enum {
    ($(#[$doc:meta])* $vis:vis enum $Name:ident: $ty:ident {
        $($(#[$case_doc:meta])* $Case:ident = $number:literal => $keyword:literal),+ $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        $vis enum $Name {
            $($(#[$case_doc])* #[doc = concat!("Written `", $keyword, "`.")] $Case = $number),+
        }

        #[allow(dead_code)]
        impl $Name {
            /// Every case, in the order of declaration.
            pub const ALL: &[Self] = &[$(Self::$Case),+];

            /// How a format spells this case.
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$Case => $keyword),+ }
            }

            /// None if no case is spelled this way.
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword { $($keyword => Some(Self::$Case),)+ _ => None }
            }

            /// The case that the generic form writes as this number, if there is one.
            pub fn from_number(number: i64) -> Option<Self> {
                match number { $($number => Some(Self::$Case),)+ _ => None }
            }
        }

        impl $crate::decl::values::AttrValue for $Name {
            type Value<'a> = Self;

            const DESCRIPTION: &'static str = concat!("the number of one of:", $(" ", $keyword, " (", $number, ")"),+);

            fn decode(ctx: &$crate::Context, attr: $crate::Attr) -> Option<Self> {
                Self::from_number(attr.as_i64(ctx).filter(|_| attr.ty(ctx) == Some($crate::Type::$ty))?)
            }

            fn encode(ctx: &$crate::Context, value: Self) -> $crate::Attr {
                ctx.int($crate::Type::$ty, value as i64)
            }

            fn parse(p: &mut $crate::Parser<'_>) -> $crate::Result<$crate::Attr> {
                p.one_of(&[$($keyword),+]).map(|index| Self::encode(p.ctx, Self::ALL[index]))
            }

            fn print(p: &mut $crate::Printer<'_>, attr: $crate::Attr) {
                p.keyword_or_string($crate::decl::values::decode_verified::<Self>(p.ctx, Some(attr)).keyword());
            }

            fn starts(p: &$crate::Parser<'_>) -> bool {
                p.peek_keyword().and_then(Self::from_keyword).is_some()
            }
        }
    };
}

/// Declares a set of flags that is an [`AttrValue`](crate::decl::values::AttrValue): keywords with `separator` between
/// them in a format, and an integer attribute of the given type in the generic form.
///
/// List the empty set first, and a name for several flags before its members: printing takes the first that fit.
///
/// ```
/// terrace_ir::flag_set! {
///     /// What an access may do.
///     pub struct Access: I32, separator ", " { NONE = 0 => "none", READ = 1 => "read", WRITE = 2 => "write" }
/// }
/// assert!((Access::READ | Access::WRITE).contains(Access::READ));
/// ```
#[macro_export]
macro_rules! flag_set {
    ($(#[$doc:meta])* $vis:vis struct $Name:ident: $ty:ident, separator $separator:literal {
        $($(#[$flag_doc:meta])* $FLAG:ident = $bits:literal => $keyword:literal),+ $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
        $vis struct $Name(u32);

        #[allow(dead_code)]
        impl $Name {
            $($(#[$flag_doc])* #[doc = concat!("Written `", $keyword, "`.")] pub const $FLAG: Self = Self($bits);)+

            /// The number that the generic form writes for this set.
            pub fn bits(self) -> u32 {
                self.0
            }

            /// None if a bit is set that has no name.
            pub fn from_bits(bits: u32) -> Option<Self> {
                (bits & !(0 $(| Self::$FLAG.0)+) == 0).then_some(Self(bits))
            }

            /// Whether no flag is set.
            pub fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// Whether all of `flags` are set, which holds for the empty set too.
            pub fn contains(self, flags: Self) -> bool {
                self.0 & flags.0 == flags.0
            }

            /// The keywords that spell this set.
            pub fn keywords(self) -> impl Iterator<Item = &'static str> {
                let mut left = self.0;
                [$((Self::$FLAG.0, $keyword)),+].into_iter().filter_map(move |(bits, keyword)| {
                    let shown = if bits == 0 { self.0 == 0 } else { left & bits == bits };
                    left &= if shown { !bits } else { u32::MAX };
                    shown.then_some(keyword)
                })
            }
        }

        impl std::ops::BitOr for $Name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl std::ops::BitAnd for $Name {
            type Output = Self;

            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        impl $crate::decl::values::AttrValue for $Name {
            type Value<'a> = Self;

            const DESCRIPTION: &'static str = concat!("a sum of these flags:", $(" ", $keyword, " (", $bits, ")"),+);

            fn decode(ctx: &$crate::Context, attr: $crate::Attr) -> Option<Self> {
                Self::from_bits(attr.as_i64(ctx).filter(|_| attr.ty(ctx) == Some($crate::Type::$ty))?.try_into().ok()?)
            }

            fn encode(ctx: &$crate::Context, value: Self) -> $crate::Attr {
                ctx.int($crate::Type::$ty, value.0.into())
            }

            fn parse(p: &mut $crate::Parser<'_>) -> $crate::Result<$crate::Attr> {
                let mut set = Self(0);
                loop {
                    set = set | [$(Self::$FLAG),+][p.one_of(&[$($keyword),+])?];
                    if !p.eat($separator.trim()) {
                        return Ok(Self::encode(p.ctx, set));
                    }
                }
            }

            fn print(p: &mut $crate::Printer<'_>, attr: $crate::Attr) {
                let set = $crate::decl::values::decode_verified::<Self>(p.ctx, Some(attr));
                p.separated(set.keywords(), $separator, |p, keyword| p.write(keyword));
            }

            fn starts(p: &$crate::Parser<'_>) -> bool {
                p.peek_keyword().is_some_and(|keyword| [$($keyword),+].contains(&keyword))
            }
        }
    };
}

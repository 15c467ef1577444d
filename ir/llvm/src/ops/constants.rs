//! Constants, and the addresses of symbols and blocks.

use super::prelude::*;

ops! {
    template Nullary { results: { res: LLVM }, traits: [PURE], format: "%attrs : %type(res)" }

    /// A number, a string, or the elements of a vector, an array or a struct.
    Constant = "llvm.mlir.constant": Nullary {
        attrs: { value: AnyAttr },
        traits: [CONSTANT],
        format: "($value)%attrs : %type(res)",
        verify: verify::constants::constant,
    }
    /// A value whose bits are not specified.
    Undef = "llvm.mlir.undef": Nullary { traits: [CONSTANT] }
    /// A value that must not decide anything.
    Poison = "llvm.mlir.poison": Nullary { traits: [CONSTANT] }
    /// A value with every bit clear.
    Zero = "llvm.mlir.zero": Nullary { traits: [CONSTANT], verify: verify::constants::zero }
    /// The null pointer, as MLIR 16 writes it.
    Null = "llvm.mlir.null": Nullary { results: { res: POINTER } }
    /// The token that stands for nothing.
    NoneToken = "llvm.mlir.none": Nullary { results: { res: TOKEN } }

    /// The address of a global, a function or an alias.
    AddressOf = "llvm.mlir.addressof": Nullary {
        results: { res: POINTER },
        attrs: { global_name: FlatSymbolRef },
        traits: [CONSTANT],
        format: " $global_name%attrs : %type(res)",
        verify_symbols: verify::constants::address_of,
    }
    /// The address of a function that does what the named one does, and is in the same shared object as this op.
    DsoLocalEquivalent = "llvm.dso_local_equivalent": Nullary {
        results: { res: POINTER },
        attrs: { function_name: FlatSymbolRef },
        format: " $function_name%attrs : %type(res)",
        verify_symbols: verify::constants::dso_local_equivalent,
    }
    /// The address of a tagged block, for `llvm.indirectbr`.
    BlockAddress = "llvm.blockaddress": Nullary {
        results: { res: POINTER },
        attrs: { block_addr: BlockAddressAttr },
        format: " $block_addr%attrs : %type(res)",
        verify_symbols: verify::constants::block_address,
    }
    /// Tags its block, so that its address can be taken.
    BlockTag = "llvm.blocktag" { attrs: { tag: BlockTagAttr }, format: " $tag%attrs" }
}

pub(crate) fn materialize(b: &mut Builder<'_>, value: Attr, ty: Type) -> Option<Value> {
    let ctx = b.ctx;
    Some(if let Some(name) = value.as_symbol(ctx) {
        AddressOf::emit(b, Some(ty).filter(|&ty| is_pointer(ctx, ty))?, name)
    } else if UndefAttr::cast(ctx, value).is_some() {
        Undef::emit(b, ty)
    } else if PoisonAttr::cast(ctx, value).is_some() {
        Poison::emit(b, ty)
    } else if ZeroAttr::cast(ctx, value).is_some() {
        Zero::emit(b, ty)
    } else {
        Constant::emit(b, value.ty(ctx).filter(|&own| own == ty && is_compatible(ctx, ty))?, value)
    })
}

//! Intrinsics that tell a debugger about the source's variables and labels.

use crate::ops::prelude::*;

ops! {
    template Variable {
        operands: { value: LLVM },
        attrs: { varInfo: DiLocalVariable, locationExpr: DiExpression = DiExpression(DiExpression::get(ctx, None)) },
        format: " %qualified(varInfo){ %qualified(locationExpr)} = $value : %type(value)%attrs",
    }

    /// Gives a variable's address.
    DbgDeclare = "llvm.intr.dbg.declare": Variable {
        operands: { value: POINTER },
        interfaces: [optimize::slots::DECLARATION],
    }
    /// Gives a variable's value from here on.
    DbgValue = "llvm.intr.dbg.value": Variable { interfaces: [optimize::slots::DESCRIPTION] }
    /// Marks where a label is.
    DbgLabel = "llvm.intr.dbg.label" { attrs: { label: DiLabel }, format: " $label%attrs" }
}

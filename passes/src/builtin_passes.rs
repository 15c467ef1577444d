//! The passes that every registry has.

use crate::PassDef;

pub(crate) const PASSES: &[&PassDef] = &[
    &crate::canonicalize::PASS,
    &crate::to_llvm::PASS,
    &crate::to_llvm::arith::PASS,
    &crate::to_llvm::index::PASS,
    &crate::to_llvm::math::PASS,
    &crate::to_llvm::ub::PASS,
    &crate::to_llvm::vector::PASS,
    &crate::to_llvm::func::PASS,
    &crate::to_llvm::func::REQUEST_C_WRAPPERS,
    &crate::to_llvm::memref::PASS,
    &crate::transforms::cse::PASS,
    &crate::transforms::reconcile_casts::PASS,
    &crate::transforms::expand_memref::EXPAND_REALLOC,
    &crate::transforms::expand_memref::MEMREF_EXPAND,
    &crate::transforms::expand_strided_metadata::PASS,
    &crate::lower::affine::PASS,
    &crate::lower::arithmetic::ARITH_EXPAND,
    &crate::lower::arithmetic::MATH_TO_FUNCS,
    &crate::lower::arithmetic::MATH_TO_LIBM,
    &crate::lower::arithmetic::PREPARE_ARITHMETIC,
    &crate::lower::parallel_runtime::PASS,
    &crate::lower::scf_to_cf::PASS,
    &crate::to_llvm::cf::PASS,
    &crate::to_llvm::faults::ASSERT_PASS,
    &crate::to_llvm::faults::DIVISION_PASS,
    &crate::transforms::parallel_loops::FORALL_TO_FOR,
    &crate::transforms::parallel_loops::FORALL_TO_PARALLEL,
    &crate::transforms::parallel_loops::PARALLEL_TO_FOR,
];

//! The functions that compiled code calls by name.
//!
//! A fault may jump out of any of them that follows a program's pointer, so they own nothing while they do.

/// Defines C functions, and a `lookup` that finds each by its name. Their shared safety contract is that the program
/// passes what the C signature says.
macro_rules! builtins {
    ($($(#[$meta:meta])* fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {
        $(
            $(#[$meta])*
            #[allow(non_snake_case)]
            unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? $body
        )*

        pub(super) fn lookup(name: &str) -> Option<*const u8> {
            match name {
                $(stringify!($name) => Some($name as *const u8),)*
                _ => None,
            }
        }
    };
}

mod arithmetic;
mod checks;
mod contraction;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod gpu;
pub(crate) mod linalg;
mod memory;
mod memrefs;
mod print;
pub(crate) mod process;
mod random;
mod tasks;
mod wide;

/// The address of the built-in function with this name.
pub(crate) fn lookup(name: &str) -> Option<*const u8> {
    let tables = [
        print::lookup,
        memrefs::lookup,
        memory::lookup,
        process::lookup,
        checks::lookup,
        arithmetic::lookup,
        wide::lookup,
        contraction::lookup,
        random::lookup,
        #[cfg(not(target_family = "wasm"))]
        gpu::lookup,
        tasks::lookup,
        crate::host::lookup,
    ];
    tables.iter().find_map(|lookup| lookup(name))
}

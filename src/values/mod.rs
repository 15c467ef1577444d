//! The numbers and arrays that cross into compiled code, whether the JIT runs it or a WebAssembly host.

// The command for wasm32 needs only a part.
#![cfg_attr(not(feature = "jit"), allow(dead_code, unused_imports))]

mod array;
mod element;
mod port;

pub use array::Array;
pub(crate) use array::{describe_array, element_count, word_of};
pub use element::{Element, Scalar};
pub use port::Port;
pub(crate) use port::{Form, Signature, set_argument_attr};

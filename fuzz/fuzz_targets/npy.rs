//! NumPy's files: an array that is read must be written as one that reads the same.

#![no_main]
// The reader is private to the command line, so its source is compiled here, with what it needs.
#![allow(dead_code)]

#[path = "../../src/cli/arrays/npy.rs"]
mod npy;
#[path = "../../src/values"]
mod values {
    mod array;
    mod element;

    pub use array::Array;
    pub use element::{Element, Scalar};
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok((array, storage)) = npy::read(file) {
        let written = npy::write(&array, storage).expect("what was read can be written");
        let (again, _) = npy::read(&written).expect("what was written can be read");
        assert_eq!((again.element(), again.shape(), again.bytes()), (array.element(), array.shape(), array.bytes()));
    }
});

//! The text of a memref.

use super::{Print, Sink, print_list};
use crate::memref::View;

pub(crate) fn print_shape(view: &View<'_>, out: &mut dyn Sink) {
    out.put(b"base@ = ");
    out.put(super::short_text(&mut [0; 32], format_args!("{:#x}", view.base as usize)));
    out.put(b" rank = ");
    (view.sizes.len() as u64).print(out);
    out.put(b" offset = ");
    view.offset.print(out);
    out.put(b" sizes = [");
    print_list(view.sizes, out);
    out.put(b"] strides = [");
    print_list(view.strides, out);
    out.put(b"]");
}

/// Prints the shape and then the elements. `element` prints the one at an offset.
pub(crate) fn print(view: &View<'_>, element: &dyn Fn(i64, &mut dyn Sink), out: &mut dyn Sink) {
    print_shape(view, out);
    out.put(b" data = \n");
    let rank = view.sizes.len();
    if rank == 0 {
        out.put(b"[");
        element(view.offset, out);
        out.put(b"]");
    } else {
        print_rows(view, rank, element, out);
    }
    out.put(b"\n");
}

fn print_rows(view: &View<'_>, rank: usize, element: &dyn Fn(i64, &mut dyn Sink), out: &mut dyn Sink) {
    let Some((&size, inner)) = view.sizes.split_first() else { return element(view.offset, out) };
    out.put(b"[");
    for index in 0..size {
        if index > 0 {
            out.put(if inner.is_empty() { b", " } else { b", \n" });
            (inner.len()..rank).for_each(|_| out.put(b" "));
        }
        print_rows(&view.row(index), rank, element, out);
    }
    out.put(b"]");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn data(sizes: &[i64], strides: &[i64]) -> String {
        let mut text = Vec::new();
        let view = View { base: std::ptr::null_mut(), offset: 1, sizes, strides };
        print(&view, &|offset, out| offset.print(out), &mut text);
        String::from_utf8(text).unwrap().split_once(" data = \n").unwrap().1.into()
    }

    #[test]
    fn rows_are_indented_by_depth() {
        assert_eq!(data(&[], &[]), "[1]\n");
        assert_eq!(data(&[2], &[3]), "[1,  4]\n");
        assert_eq!(data(&[2, 2, 2], &[4, 2, 1]), "[[[1,    2], \n  [3,    4]], \n [[5,    6], \n  [7,    8]]]\n");
    }

    #[test]
    fn an_empty_memref_reads_no_element() {
        assert_eq!(data(&[2, 0], &[0, 1]), "[[], \n []]\n");
    }
}

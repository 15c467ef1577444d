//! NumPy's `.npy` files: a header that is a Python dictionary, and then the elements.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::values::{Array, Element};

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own limit.
const MAX_RANK: usize = 64;

/// How a file stores its elements.
#[derive(Clone, Copy, Default)]
pub struct Storage {
    is_big_endian: bool,
    is_fortran: bool,
}

static FIELDS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [r#"descr['"]\s*:\s*['"]([^'"]*)"#, r#"fortran_order['"]\s*:\s*(True|False)"#, r#"shape['"]\s*:\s*\(([^)]*)\)"#]
        .map(|pattern| Regex::new(pattern).expect("the expression is well formed"))
});

/// The letter and the size of NumPy's name for each element. `bf16` is what the `ml_dtypes` package saves.
fn element_of(name: &str) -> Option<Element> {
    let (letter, size) = name.split_at_checked(1)?;
    Some(match (letter, size.parse().ok()?) {
        ("b", 1) => Element::Bool,
        ("i", size @ (1 | 2 | 4 | 8)) => Element::Int(8 * size),
        ("u", size @ (1 | 2 | 4 | 8)) => Element::UInt(8 * size),
        ("f", size @ (2 | 4 | 8)) => Element::Float(8 * size),
        ("c", size @ (8 | 16)) => Element::Complex(4 * size),
        ("V", 2) => Element::BFloat,
        _ => return None,
    })
}

fn name_of(element: Element) -> String {
    let names = ["b", "i", "u", "f", "c", "V"].map(|letter| format!("{letter}{}", element.size()));
    names.into_iter().find(|name| element_of(name) == Some(element)).unwrap_or_default()
}

fn swap_bytes(element: Element, bytes: &mut [u8]) {
    let parts = if let Element::Complex(_) = element { 2 } else { 1 };
    bytes.chunks_exact_mut(element.size() / parts).for_each(<[u8]>::reverse);
}

/// The array with the order of its dimensions reversed.
pub fn transposed(array: &Array) -> Result<Array, String> {
    let (size, shape) = (array.element().size(), Vec::from_iter(array.shape().iter().rev().copied()));
    let mut turned = zeros(array.element(), &shape)?;
    // What a step in each dimension of the new array is in the old one.
    let mut steps = vec![size; shape.len()];
    (1..shape.len()).for_each(|dim| steps[dim] = steps[dim - 1].wrapping_mul(shape[dim - 1]));
    let (mut position, mut from) = (vec![0; shape.len()], 0);
    for element in turned.bytes_mut().chunks_exact_mut(size) {
        element.copy_from_slice(&array.bytes()[from..from + size]);
        for dim in (0..shape.len()).rev() {
            (position[dim], from) = (position[dim] + 1, from + steps[dim]);
            if position[dim] < shape[dim] {
                break;
            }
            (position[dim], from) = (0, from - steps[dim] * shape[dim]);
        }
    }
    Ok(turned)
}

pub fn zeros(element: Element, shape: &[usize]) -> Result<Array, String> {
    Array::zeros(element, shape).ok_or_else(|| format!("there is no memory for an array of the shape {shape:?}"))
}

/// The array in row-major order and this machine's byte order, and how the file had it.
pub fn read(file: &[u8]) -> Result<(Array, Storage), String> {
    let Some(rest) = file.strip_prefix(MAGIC) else {
        return Err(match file.starts_with(b"PK") {
            true => "it is a .npz archive; save each array by itself with numpy.save".into(),
            false => "it is not a .npy file, as numpy.save writes".into(),
        });
    };
    let parts = match *rest {
        [1, _, a, b, ref rest @ ..] => rest.split_at_checked(u16::from_le_bytes([a, b]).into()),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => rest.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize),
        [version @ (0 | 4..), ..] => {
            return Err(format!("it has version {version} of the format; Terrace reads 1 to 3"));
        }
        _ => None,
    };
    let (header, data) = parts.ok_or("it ends inside its header")?;
    let header = String::from_utf8_lossy(header);
    let [name, order, shape] = FIELDS.each_ref().map(|field| Some(field.captures(&header)?.get(1)?.as_str()));
    let sizes = |text: &str| {
        let sizes = text.split(',').map(|size| size.trim().trim_end_matches('L')).filter(|size| !size.is_empty());
        sizes.map(|size| size.parse().ok()).collect::<Option<Vec<usize>>>().filter(|sizes| sizes.len() <= MAX_RANK)
    };
    let (order, mut shape) = order.zip(shape.and_then(sizes)).ok_or("its header is damaged")?;
    let name = name.ok_or("it holds records, and not plain numbers")?;
    let element = element_of(name.trim_start_matches(['<', '>', '|', '='])).ok_or_else(|| {
        format!("its elements are '{name}'; Terrace reads booleans, integers, floats and complex numbers")
    })?;
    let storage = Storage { is_big_endian: name.starts_with('>'), is_fortran: order == "True" };

    let needed = shape.iter().try_fold(element.size(), |bytes, &size| bytes.checked_mul(size));
    if needed != Some(data.len()) {
        return Err(format!(
            "it has {} bytes of data, which is not an array of {element} of the shape {shape:?}",
            data.len()
        ));
    }
    if storage.is_fortran {
        shape.reverse();
    }
    let mut array = zeros(element, &shape)?;
    array.bytes_mut().copy_from_slice(data);
    if storage.is_big_endian {
        swap_bytes(element, array.bytes_mut());
    }
    Ok((if storage.is_fortran { transposed(&array)? } else { array }, storage))
}

pub fn write(array: &Array, storage: Storage) -> Result<Vec<u8>, String> {
    let (element, shape) = (array.element(), Vec::from_iter(array.shape().iter().map(usize::to_string)));
    let order = if element.size() == 1 {
        '|'
    } else if storage.is_big_endian {
        '>'
    } else {
        '<'
    };
    let header = format!(
        "{{'descr': '{order}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
        name_of(element),
        if storage.is_fortran { "True" } else { "False" },
        shape.join(", "),
        if shape.len() == 1 { "," } else { "" },
    );
    // The data starts at a multiple of 64 bytes, after a line break.
    let start = (MAGIC.len() + 4 + header.len() + 1).next_multiple_of(64);
    let length = u16::try_from(start - MAGIC.len() - 4).map_err(|_| "the array has too many dimensions")?;
    let mut file = [MAGIC, &[1, 0], &length.to_le_bytes(), header.as_bytes()].concat();
    file.resize(start - 1, b' ');
    file.push(b'\n');
    match storage.is_fortran {
        true => file.extend_from_slice(transposed(array)?.bytes()),
        false => file.extend_from_slice(array.bytes()),
    }
    if storage.is_big_endian {
        swap_bytes(element, &mut file[start..]);
    }
    Ok(file)
}

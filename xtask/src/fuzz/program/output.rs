//! Printing values as their bits, with one pattern for every NaN.

use super::Generator;
use super::types::{Element, Kind, Type, list};
use super::vectors::MAX_LANES;

impl Generator<'_> {
    pub(super) fn show(&mut self, value: &str, ty: &Type) {
        match ty.kind {
            Kind::Scalar => {
                let show = self.show_scalar(ty.element);
                self.line(format!("func.call {show}({value}) : ({ty}) -> ()"));
            }
            Kind::Vector => self.show_vector(value, ty),
            Kind::Tensor => self.show_tensor(value, ty),
        }
    }

    /// The lines that turn `%x` into the `i64` `%bits`. A wider integer's words are mixed.
    pub(super) fn bits_of(element: Element) -> String {
        let integer = Element::Int(element.bits());
        match element {
            Element::Index => "%bits = arith.index_cast %x : index to i64".into(),
            Element::Int(64) => "%bits = arith.bitcast %x : i64 to i64".into(),
            Element::Int(..64) => format!("%bits = arith.extui %x : {element} to i64"),
            Element::Int(bits) => {
                let mut lines = format!("%mix0 = arith.trunci %x : {element} to i64\n%odd = arith.constant 31 : i64\n");
                for word in 1..bits.div_ceil(64) {
                    lines += &format!(
                        "%by{word} = arith.constant {} : {element}
                         %high{word} = arith.shrui %x, %by{word} : {element}
                         %word{word} = arith.trunci %high{word} : {element} to i64
                         %old{word} = arith.muli %mix{}, %odd : i64
                         %mix{word} = arith.addi %old{word}, %word{word} : i64\n",
                        word * 64,
                        word - 1
                    );
                }
                lines + &format!("%bits = arith.bitcast %mix{} : i64 to i64", (bits - 1) / 64)
            }
            _ => format!(
                "%raw = arith.bitcast %x : {element} to {integer}
                 %wide = arith.{} %raw : {integer} to i64
                 %is_nan = arith.cmpf uno, %x, %x : {element}
                 %nan = arith.constant -1 : i64
                 %bits = arith.select %is_nan, %nan, %wide : i64",
                if element == Element::F64 { "bitcast" } else { "extui" }
            ),
        }
    }

    /// Adds a function without results to the module, unless it is there.
    pub(super) fn helper(&mut self, name: String, arguments: &str, body: &str) -> String {
        let text = || format!("func.func {name}({arguments}) attributes {{no_inline}} {{\n{body}\nreturn\n}}\n");
        self.shared.entry(name.clone()).or_insert_with(text);
        name
    }

    pub(super) fn show_scalar(&mut self, element: Element) -> String {
        let body = Self::bits_of(element) + "\nvector.print %bits : i64";
        self.helper(format!("@show_{element}"), &format!("%x: {element}"), &body)
    }

    fn show_vector(&mut self, value: &str, ty: &Type) {
        let (mut row, mut value) = (ty.shaped(&[ty.count()]), value.to_owned());
        if ty.rank() > 1 {
            value = self.op(format!("vector.shape_cast {value} : {ty} to {row}"));
        }
        if !ty.element.fills_bytes() {
            let stored = Element::Int(ty.element.bits().next_power_of_two().max(8));
            value = self.resized(&value, &row, stored, false);
            row.element = stored;
        }
        let (element, show) = (row.element, self.show_scalar(row.element));
        let (lanes, lanes_type) = (format!("%lanes_{element}"), format!("memref<{MAX_LANES}x{element}>"));
        self.buffers.insert(lanes.clone(), (format!("{lanes} = memref.alloca() : {lanes_type}\n"), String::new()));
        let body = format!(
            "affine.for %i = 0 to %count {{
               %x = affine.load %lanes[%i] : {lanes_type}
               func.call {show}(%x) : ({element}) -> ()
             }}"
        );
        let show =
            self.helper(format!("@show_lanes_{element}"), &format!("%lanes: {lanes_type}, %count: index"), &body);
        let (zero, count) = (self.constant_index(0), self.constant_index(ty.count()));
        self.line(format!("vector.store {value}, {lanes}[{zero}] : {lanes_type}, {row}"));
        self.line(format!("func.call {show}({lanes}, {count}) : ({lanes_type}, index) -> ()"));
    }

    fn show_tensor(&mut self, value: &str, ty: &Type) {
        let (rank, element, dynamic) = (ty.rank(), ty.element, ty.dynamic());
        let mut body = String::new();
        for axis in 0..rank {
            body += &format!("%axis{axis} = arith.constant {axis} : index\n");
            body += &format!("%size{axis} = tensor.dim %t, %axis{axis} : {dynamic}\n");
        }
        body.extend((0..rank).map(|axis| format!("affine.for %i{axis} = 0 to %size{axis} {{\n")));
        body += &format!("%x = tensor.extract %t[{}] : {dynamic}\n", list((0..rank).map(|axis| format!("%i{axis}"))));
        body += &format!("func.call {}(%x) : ({element}) -> (){}", self.show_scalar(element), "\n}".repeat(rank));
        let show = self.helper(format!("@show_tensor{rank}_{element}"), &format!("%t: {dynamic}"), &body);
        let value = self.op(format!("tensor.cast {value} : {ty} to {dynamic}"));
        self.line(format!("func.call {show}({value}) : ({dynamic}) -> ()"));
    }
}

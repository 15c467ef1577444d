from ctypes import CDLL, POINTER, Structure, byref, c_float, c_int32, c_int64

library = CDLL("./libkernels.so")


def record(*fields):
    return type("Record", (Structure,), {"_fields_": fields})


def descriptor(element, rank):
    pointers = [(name, POINTER(element)) for name in ("allocated", "aligned")]
    return record(*pointers, ("offset", c_int64), ("sizes", c_int64 * rank), ("strides", c_int64 * rank))


values = (c_float * 4)(1, 2, 3, 4)
library._mlir_ciface_scale(byref(descriptor(c_float, 2)(values, values, 0, (2, 2), (2, 1))), c_float(0.5))
assert list(values) == [0.5, 1, 1.5, 2]

squares = descriptor(c_int64, 1)()
library._mlir_ciface_squares(byref(squares), c_int64(4))
assert squares.aligned[: squares.sizes[0]] == [0, 1, 4, 9]

library.divide.restype = record(("quotient", c_int32), ("remainder", c_int32))
assert library.divide(17, 5).remainder == 2

swap = library["swap.halves"]
swap.restype = record(("first", c_float), ("second", c_float))
assert swap(swap.restype(1, 2)).first == 2

assert library["odd */ name"]() == 42
assert not hasattr(library, "square") and not hasattr(library, "terrace_bind")
print("done")

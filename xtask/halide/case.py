"""A Halide pipeline, with the values to run it on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import halide as hl
import numpy as np

# Halide's package has no type information.
Func = Any
Expr = Any
Parameter = Any
Array = Any

x, y, c = hl.Var("x"), hl.Var("y"), hl.Var("c")
xo, yo, xi, yi = hl.Var("xo"), hl.Var("yo"), hl.Var("xi"), hl.Var("yi")


def type_of(dtype: str) -> Any:
    kind = dtype.rstrip("0123456789")
    return {"int": hl.Int, "uint": hl.UInt, "float": hl.Float}[kind](int(dtype.removeprefix(kind)))


def dtype_of(ty: Any) -> str:
    return "bool" if ty.is_bool() else f"{'float' if ty.is_float() else 'int' if ty.is_int() else 'uint'}{ty.bits()}"


def buffer_of(array: Array) -> Any:
    """Halide knows NumPy's unsigned integers of 64 bits only under another name."""
    return hl.Buffer(array.view(np.ulonglong) if array.dtype == "uint64" else array)


@dataclass
class Case:
    """What a pipeline's function fills in. Sizes are in Halide's order, the innermost first."""

    width: int
    height: int
    arguments: list[tuple[Parameter, Any]] = field(default_factory=list)
    embedded: dict[str, Array] = field(default_factory=dict)
    outputs: list[tuple[Func, Sequence[int]]] = field(default_factory=list)

    def image(self, name: str, dtype: str, *sizes: int) -> Parameter:
        """The next argument: an image of noise, by default of the case's size."""
        random = np.random.default_rng(len(self.arguments))
        shape = (sizes or (self.width, self.height))[::-1]
        if dtype.startswith("float"):
            values = random.random(shape).astype(dtype)
        else:
            values = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
        image = hl.ImageParam(type_of(dtype), len(shape), name)
        self.arguments.append((image, values))
        return image

    def scalar(self, name: str, ty: Any, value: float) -> Parameter:
        """The next argument: a number."""
        self.arguments.append((hl.Param(ty, name), value))
        return self.arguments[-1][0]

    def table(self, name: str, values: Array) -> Any:
        """A buffer that is embedded in the pipeline."""
        self.embedded[name] = values
        return hl.Buffer(values, name)

    def output(self, func: Func, *sizes: int) -> None:
        self.outputs.append((func, sizes or (self.width, self.height)))


Define = Callable[[Case], None]
CASES: dict[str, Define] = {}


def case(define: Define) -> Define:
    CASES[define.__name__] = define
    return define


def plain_and_scheduled(define: Callable[[Case, bool], None]) -> None:
    CASES[define.__name__] = lambda p: define(p, False)
    CASES[f"{define.__name__}_scheduled"] = lambda p: define(p, True)


def func(name: str, value: Expr, *variables: Any) -> Func:
    """A function of x and y, or of the given variables."""
    defined = hl.Func(name)
    defined[variables or (x, y)] = value
    return defined

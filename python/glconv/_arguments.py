"""The table of operations, and Python's values as the arguments that it takes."""

import numbers
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._core import Kind
from ._device import DeviceArray
from ._kernel import Kernel
from ._live import Gaze, LiveKernel, Shader
from ._types import DTYPES, as_array, type_name

# A name has two rows if its images decide what it does.
TABLE: dict[str, list[_core.FunctionInfo]] = {}
for _row in _core.functions():
    TABLE.setdefault(_row.name, []).append(_row)

# Formulas write these across and then down. Python gives them in NumPy's order.
PAIRS = ("size", "anchor", "scale")
IMAGE_KINDS = (Kind.image, Kind.images)


def parameter_at(function: str, place: int | str) -> _core.ParameterInfo | None:
    """The parameter that has this name, or that takes the positional argument with this index."""
    for row in sorted(TABLE.get(function, ()), key=lambda row: not _takes_more_images(row)):
        for index, parameter in enumerate(row.parameters):
            if place in (index, parameter.name) or (parameter.kind == Kind.images and isinstance(place, int)):
                return parameter
    return None


def _takes_more_images(row: _core.FunctionInfo) -> bool:
    return any(parameter.kind == Kind.images for parameter in row.parameters)


def _row_of(values: Sequence[float]) -> Kernel | str:
    """A kernel's weights are finite, so other numbers go as text."""
    return Kernel(values) if np.isfinite(values).all() else ",".join(map(repr, values))


def table_value(parameter: _core.ParameterInfo | None, value: Any) -> Any:
    """A number, a text, a kernel, a live value or, for an image, an array."""
    name, kind = (parameter.name, parameter.kind) if parameter else ("", Kind.numbers)
    if name == "type" and not (isinstance(value, str) and value in DTYPES):
        return type_name(value)
    if isinstance(value, str | Kernel | LiveKernel | Gaze | Shader):
        return value
    if isinstance(value, DeviceArray) and kind in IMAGE_KINDS:
        return value
    array = np.asarray(float(value)) if isinstance(value, numbers.Real) else as_array(value)
    if array.dtype.kind == "c":
        return Kernel(array)  # It says why not.
    if array.dtype.kind not in "buif":
        raise TypeError(f"{name or 'an argument'} cannot be a {type(value).__name__}")
    if array.size == 0:
        raise _core.InvalidArgument(f"{name or 'an argument'} is empty")
    if array.ndim == 0:
        return float(array)
    if kind in IMAGE_KINDS and (name != "table" or array.ndim > 2):
        return array
    if name in PAIRS and array.shape in ((2,), (3,)):
        array = array[::-1]
        if kind == Kind.word:
            return "x".join(str(operator.index(length)) for length in array)
    return (
        _row_of(array.astype(float).tolist()) if array.ndim == 1 and kind == Kind.numbers else Kernel(array)
    )

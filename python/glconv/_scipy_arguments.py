"""Reads arguments as SciPy spells them. Errors keep the phrases that SciPy's callers look for."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.ma import MaskedArray
from numpy.typing import ArrayLike, DTypeLike

from ._core import BorderMode, InvalidArgument, Unsupported
from ._numbers import real_number, whole_number
from ._stand_in import mimics_scipy
from ._types import Array, as_any_array, as_array

Axes = int | Iterable[int] | None
Destination = Array | DTypeLike | None
Modes = str | Sequence[str]
Ints = int | Sequence[int]
# Its axis, length, anchor and border.
Side = tuple[int, int, int, BorderMode]

_BORDERS = {
    "reflect": BorderMode.symmetric,
    "grid-mirror": BorderMode.symmetric,
    "mirror": BorderMode.reflect101,
    "nearest": BorderMode.replicate,
    "wrap": BorderMode.wrap,
    "grid-wrap": BorderMode.wrap,
    "constant": BorderMode.constant,
    "grid-constant": BorderMode.constant,
}
_SEQUENCES = frozenset((tuple, list))
_SINGLE = frozenset((int, float, str, type(None)))


def border_for(mode: Modes) -> BorderMode:
    if not isinstance(mode, str):
        raise InvalidArgument(
            f"mode must be one name here, not {mode!r}; a sequence of modes is not supported"
        )
    if mode not in _BORDERS:
        raise InvalidArgument(f"unknown mode {mode!r}; use reflect, constant, nearest, mirror or wrap")
    return _BORDERS[mode]


def per_axis(name: str, value: Any, count: int) -> Sequence[Any]:
    kind = type(value)
    if kind in _SINGLE or (kind not in _SEQUENCES and (isinstance(value, str) or not np.iterable(value))):
        return (value,) * count
    values = tuple(value)
    if len(values) != count:
        raise InvalidArgument(
            f"{name} has {len(values)} values for {count} axes; "
            "a sequence argument must have length equal to input rank"
        )
    return values


def one_axis(axis: Any, rank: int, name: str = "axis") -> int:
    index = whole_number(name, axis)
    if not -rank <= index < rank:
        raise np.exceptions.AxisError(f"{name}: {index} is out of range for an array of {rank} axes")
    return index % rank


def chosen_axes(axes: Any, rank: int) -> Sequence[int]:
    if axes is None:
        return range(rank)
    chosen = [
        one_axis(axis, rank, "axes")
        for axis in (axes if type(axes) is list or np.iterable(axes) else (axes,))
    ]
    if len(set(chosen)) < len(chosen):
        raise InvalidArgument(f"axes must be unique, which {axes} are not")
    return chosen


def anchor_for(length: int, origin: Any) -> int:
    anchor = length // 2 + whole_number("origin", origin)
    if not 0 <= anchor < length:
        raise InvalidArgument(f"the origin {origin} lies outside weights of length {length}")
    return anchor


def box_sides(axes: Sequence[int], size: Any, origin: Any, mode: Modes) -> list[Side]:
    """Those that are longer than 1."""
    count = len(axes)
    sides = []
    for axis, length, shift, name in zip(
        axes,
        per_axis("size", size, count),
        per_axis("origin", origin, count),
        per_axis("mode", mode, count),
        strict=True,
    ):
        if not (number := real_number("size", length)) < 1 << 27:
            raise InvalidArgument(f"the size cannot be {length}")
        if number >= 2:
            sides.append((axis, int(number), anchor_for(int(number), shift), border_for(name)))
    return sides


def check_line(size: int, origin: int) -> None:
    if whole_number("size", size) < 1:
        raise InvalidArgument(f"the size must be 1 or more, not {size}")
    anchor_for(size, origin)


def placed(name: str, window: Array, origin: Any, axes: Any, rank: int) -> tuple[Array, list[int]]:
    """The window with an axis for each of the input's, and its anchors. Its own go with the sorted `axes`."""
    axes = chosen_axes(axes, rank)
    if window.ndim != len(axes):
        raise InvalidArgument(f"{name}.ndim ({window.ndim}) must match len(axes) ({len(axes)})")
    if not window.size:
        raise InvalidArgument(f"{name} cannot be empty, as the shape {window.shape} is")
    origins = per_axis("origin", origin, len(axes))
    if len(axes) < rank:
        lengths = iter(window.shape)
        window = window.reshape([next(lengths) if axis in axes else 1 for axis in range(rank)])
        origins = [origins[axes.index(axis)] if axis in axes else 0 for axis in range(rank)]
    return window, list(map(anchor_for, window.shape, origins))


def reflected(window: Array, origin: Any) -> tuple[Array, list[int]]:
    """Turned about the place that the origin names."""
    origins = per_axis("origin", origin, window.ndim)
    turned = window[(slice(None, None, -1),) * window.ndim]
    return turned, list(map(reflected_origin, window.shape, origins))


def reflected_origin(length: int, origin: Any) -> int:
    return length % 2 - 1 - whole_number("origin", origin)


def plain_array(values: ArrayLike) -> Array:
    """For what can have no mask."""
    if type(values) is np.ndarray:
        return values
    return input_array(values) if mimics_scipy.get() else as_array(values)


def input_array(values: ArrayLike) -> Array:
    if type(values) is np.ndarray:
        return values
    if not mimics_scipy.get():
        return as_any_array(values)
    if not isinstance(values, np.ndarray | np.generic | list | tuple | float | int):
        raise Unsupported("the input is not one of NumPy's arrays")
    return np.asarray(values)


def output_array(output: Destination, input: Array, is_complex: bool = False) -> Array:
    """The caller's array, or a new one in C order, which is masked if the input is."""
    if isinstance(output, np.ndarray):
        if output.shape != input.shape:
            raise InvalidArgument(f"the output's shape is {output.shape}, not the input's {input.shape}")
        if not output.flags.writeable:
            raise ValueError("the output array is read-only")
        if is_complex and output.dtype.kind != "c":
            raise InvalidArgument(f"the output must be complex, not {output.dtype}")
        return output
    if output is None:
        dtype = input.dtype if input.dtype.isnative else input.dtype.newbyteorder("=")
    else:
        dtype = _output_type(output, is_complex)
    array = np.empty(input.shape, np.promote_types(dtype, np.complex64) if is_complex else dtype)
    return MaskedArray(array) if isinstance(input, MaskedArray) else array


def apart(input: Array, output: Destination) -> Array:
    """The input, as it will still be once the output has been written."""
    if not isinstance(output, np.ndarray) or not np.may_share_memory(input, output):
        return input
    if mimics_scipy.get():
        raise Unsupported("SciPy overwrites the input before it has read it all")
    return input.copy()


def _output_type(output: Any, is_complex: bool) -> np.dtype[Any]:
    try:
        dtype: np.dtype[Any] = np.dtype(output)
    except TypeError:
        raise TypeError(f"output must be an array or a type, not {output!r}") from None
    if dtype.kind not in "buifc" or (is_complex and dtype.kind != "c" and isinstance(output, str)):
        raise InvalidArgument(f"the output cannot have the type {dtype}")
    if is_complex and dtype.kind != "c":
        warnings.warn("promoting specified output dtype to complex", stacklevel=5)
    return dtype

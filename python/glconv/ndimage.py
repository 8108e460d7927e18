"""SciPy's linear filters, with its signatures, mode names and origins, on the default device.

They differ from `scipy.ndimage` on purpose in these ways:

- Integer results round half to even and saturate, where SciPy truncates and wraps. Passes along several axes
  are not rounded in between.
- Arithmetic is float32, unless the input or the output is float64 or an integer of 32 bits or more.
- A NaN or Inf reaches exactly the outputs where it meets a non-zero weight.
- Weights must be finite, real, and longer than 1 along at most three axes. Arrays are not complex, and
  results not bool. All else raises.
- A masked array gives a masked result, as from `glconv.convolve`, where SciPy ignores the mask.
"""

import operator
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.ma import MaskedArray
from numpy.polynomial.hermite_e import HermiteE
from numpy.typing import ArrayLike, DTypeLike

from . import _core, kernels
from ._device import check_writable
from ._masks import type_for_nans, with_mask, with_nans
from ._options import Border, core_options
from ._passes import Pass, Roles, roles_for, run_passes
from ._types import Array, as_any_array, real_weights, stored_type

__all__ = [
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "uniform_filter",
    "uniform_filter1d",
]

Axes = int | Iterable[int] | None
Destination = Array | DTypeLike | None

_BORDERS = {
    "reflect": "symmetric",
    "grid-mirror": "symmetric",
    "mirror": "reflect101",
    "nearest": "replicate",
    "wrap": "wrap",
    "grid-wrap": "wrap",
}


class _Line(NamedTuple):
    """A correlation along one axis."""

    axis: int
    weights: list[float]
    anchor: int
    border: Border


def _border(mode: str, cval: float) -> Border:
    if mode in ("constant", "grid-constant"):
        return float(cval)
    if not isinstance(mode, str) or mode not in _BORDERS:
        raise _core.InvalidArgument(f"unknown mode {mode!r}; use reflect, constant, nearest, mirror or wrap")
    return _BORDERS[mode]


def _anchor(length: int, origin: int) -> int:
    anchor = length // 2 + operator.index(origin)
    if not 0 <= anchor < length:
        raise _core.InvalidArgument(f"the origin {origin} lies outside weights of length {length}")
    return anchor


def _frozen(value: Any) -> Any:
    """A per-axis argument as something that can be a cache's key."""
    if value is None or isinstance(value, int | float | str):
        return value
    return tuple(value) if np.iterable(value) else np.asarray(value).item()


def _per_axis(name: str, value: Any, count: int) -> tuple[Any, ...]:
    if not isinstance(value, tuple):
        return (value,) * count
    if len(value) != count:
        raise _core.InvalidArgument(f"{name} has {len(value)} values for {count} axes")
    return value


def _chosen_axes(axes: Any, rank: int) -> tuple[int, ...]:
    return tuple(range(rank)) if axes is None else np.lib.array_utils.normalize_axis_tuple(axes, rank)


def _options(
    roles: Roles, anchors: Mapping[Any, int], border: Border, correlate: bool, is_masked: bool
) -> _core.ConvOptions:
    anchor = [anchors.get(axis, 0) for axis in roles.spatial]
    place = anchor if roles.planes in anchors else anchor[1:]
    return core_options(place, border=border, correlate=correlate, missing="keep" if is_masked else "auto")


def _separable_passes(shape: tuple[int, ...], lines: Iterable[_Line], is_masked: bool) -> list[Pass]:
    """Up to three lines make one pass, where that leaves the result as it is."""
    lines = list(lines)
    passes = []
    while lines:
        group = [lines.pop()]
        border = group[0].border
        while lines and len(group) < 3 and _shares_border(lines[-1], border):
            group.append(lines.pop())
        factors: dict[Any, list[float]] = {line.axis: line.weights for line in group}
        roles = roles_for(shape, list(factors))
        pile, column, row = (factors.get(axis, [1]) for axis in roles.spatial)
        options = _options(roles, {line.axis: line.anchor for line in group}, border, True, is_masked)
        passes.append(Pass(_core.Kernel.separable(column, row, pile), options, roles))
    if is_masked and len(passes) > 1:
        raise _core.Unsupported("a masked array is filtered along three axes at most, with one mode for all")
    return passes[::-1]


def _shares_border(earlier: _Line, border: Border) -> bool:
    """SciPy puts a constant outside each axis's input anew, so the earlier line must leave it as it is."""
    if earlier.border != border:
        return False
    return isinstance(border, str) or border == 0 or abs(sum(earlier.weights) - 1) < 1e-14


def _filter_masked(input: Array, output: Destination, passes: Sequence[Pass]) -> Array:
    dtype = (
        output.dtype
        if isinstance(output, np.ndarray)
        else np.dtype(input.dtype if output is None else output)
    )
    if isinstance(output, np.ndarray) and not isinstance(output, MaskedArray):
        if dtype.kind != "f" and np.ma.is_masked(input):
            raise TypeError("an output of integers would lose the mask; pass a masked array, or floats")
        return _filter(with_nans(input), output, passes)
    _check_result_type(dtype)
    wide = np.promote_types(type_for_nans(dtype), np.float32)
    result: Array = with_mask(_filter(with_nans(input), wide, passes), dtype)
    if not isinstance(output, MaskedArray):
        return result
    _check_shape(output, input)
    output[...] = result
    return output


def _check_shape(output: Array, input: Array) -> None:
    if output.shape != input.shape:
        raise _core.InvalidArgument(f"the output's shape is {output.shape}, not the input's {input.shape}")


def _check_result_type(dtype: np.dtype[Any]) -> None:
    if dtype.kind == "b":
        raise TypeError("the result cannot be bool; pass a numeric type as output")
    if dtype.kind not in "uif" or dtype.itemsize > 8:
        stored_type(dtype)


def _filter(input: Array, output: Destination, passes: Sequence[Pass]) -> Array:
    if isinstance(input, MaskedArray) or isinstance(output, MaskedArray):
        return _filter_masked(input, output, passes)
    if isinstance(output, np.ndarray):
        target = check_writable(output)
        _check_shape(target, input)
    else:
        dtype = input.dtype if output is None else np.dtype(output)
        output = target = np.empty(input.shape, dtype if dtype.isnative else dtype.newbyteorder("="))
    _check_result_type(target.dtype)
    if not passes and target.dtype == input.dtype:
        target[...] = input
    elif input.size:
        run_passes(
            passes or _separable_passes(input.shape, [_Line(0, [1], 0, "replicate")], False), input, target
        )
    return output


def _input(input: ArrayLike) -> Array:
    array = input if type(input) is np.ndarray else as_any_array(input)
    if array.ndim == 0:
        raise _core.InvalidArgument("the input has no axes")
    return array


@lru_cache(maxsize=64)
def _dense_geometry(
    shape: tuple[int, ...],
    lengths: tuple[int, ...],
    axes: Any,
    origin: Any,
    border: Border,
    correlate: bool,
    is_masked: bool,
) -> tuple[tuple[int, ...], list[int], _core.ConvOptions, Roles]:
    """The weights' shape as three axes, the order in which the kernel has those, and the rest of a pass."""
    axes = _chosen_axes(axes, len(shape))
    if len(lengths) != len(axes) or 0 in lengths:
        raise _core.InvalidArgument(f"weights of shape {lengths} cannot filter {len(axes)} axes")
    if list(axes) != sorted(axes):
        raise _core.Unsupported("the axes must be in rising order; transpose the weights instead")
    anchors = dict(zip(axes, map(_anchor, lengths, _per_axis("origin", origin, len(axes))), strict=True))
    spans = {axis: length for axis, length in zip(axes, lengths, strict=True) if length > 1}
    if len(spans) > 3:
        raise _core.Unsupported(f"weights may be longer than 1 along three axes at most, not {lengths}")
    roles = roles_for(shape, list(spans))
    rising = sorted(range(3), key=lambda place: -1 if (axis := roles.spatial[place]) is None else axis)
    size = tuple(spans.get(roles.spatial[place], 1) for place in rising)
    options = _options(roles, {axis: anchors[axis] for axis in spans}, border, correlate, is_masked)
    return size, list(map(rising.index, range(3))), options, roles


def _dense(
    input: ArrayLike,
    weights: ArrayLike,
    output: Destination,
    border: Border,
    origin: Any,
    axes: Axes,
    correlate: bool,
) -> Array:
    input, weights = _input(input), real_weights(weights)
    size, order, options, roles = _dense_geometry(
        input.shape,
        weights.shape,
        _frozen(axes),
        _frozen(origin),
        border,
        correlate,
        isinstance(input, MaskedArray),
    )
    kernel = _core.Kernel(np.ascontiguousarray(weights.reshape(size).transpose(order)))
    return _filter(input, output, [Pass(kernel, options, roles)])


def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Destination = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Correlates with weights that have as many axes as the input has, or as `axes` names."""
    return _dense(input, weights, output, _border(mode, cval), origin, axes, True)


def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Destination = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Convolves with weights that have as many axes as the input has, or as `axes` names."""
    return _dense(input, weights, output, _border(mode, cval), origin, axes, False)


def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Destination = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """Correlates along one axis."""
    return _dense(input, weights, output, _border(mode, cval), origin, axis, True)


def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Destination = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """Convolves along one axis."""
    return _dense(input, weights, output, _border(mode, cval), origin, axis, False)


def _gaussian_line(axis: int, sigma: float, order: int, radius: Any, border: Border) -> _Line:
    if not isinstance(radius, int | np.integer) or radius < 0:
        raise _core.InvalidArgument(f"the radius must be a whole number from 0 up, not {radius}")
    if order < 0:
        raise _core.InvalidArgument(f"the order must not be negative, as {order} is")
    bell = kernels.gaussian(sigma, (1, 2 * int(radius) + 1)).weights[0]
    # A Gaussian's derivatives are its multiples by Hermite's polynomials.
    factor = HermiteE.basis(order)(np.arange(-radius, radius + 1) / sigma) / sigma**order
    return _Line(axis, (bell * factor).tolist(), int(radius), border)


@lru_cache(maxsize=64)
def _gaussian_passes(
    shape: tuple[int, ...], is_masked: bool, axes: Any, cval: float, truncate: float, *given: Any
) -> list[Pass]:
    axes = _chosen_axes(axes, len(shape))
    names = ("sigma", "order", "mode", "radius")
    settings = (_per_axis(name, value, len(axes)) for name, value in zip(names, given, strict=True))
    lines = []
    for axis, sigma, order, mode, radius in zip(axes, *settings, strict=True):
        if not sigma >= 0:
            raise _core.InvalidArgument(f"sigma must be 0 or more, not {sigma}")
        if sigma > 1e-15:
            reach = int(truncate * float(sigma) + 0.5) if radius is None else radius
            lines.append(_gaussian_line(axis, float(sigma), order, reach, _border(mode, cval)))
    return _separable_passes(shape, lines, is_masked)


def gaussian_filter(
    input: ArrayLike,
    sigma: float | Sequence[float],
    order: int | Sequence[int] = 0,
    output: Destination = None,
    mode: str | Sequence[str] = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Sequence[int | None] | None = None,
    axes: Axes = None,
) -> Array:
    """A Gaussian blur, or its derivative of the given order. An axis whose sigma is 0 is left alone."""
    input = _input(input)
    given = map(_frozen, (sigma, order, mode, radius))
    return _filter(
        input,
        output,
        _gaussian_passes(
            input.shape, isinstance(input, MaskedArray), _frozen(axes), float(cval), float(truncate), *given
        ),
    )


def gaussian_filter1d(
    input: ArrayLike,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Destination = None,
    mode: str = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """`gaussian_filter` along one axis."""
    return gaussian_filter(input, sigma, order, output, mode, cval, truncate, radius=radius, axes=axis)


@lru_cache(maxsize=64)
def _uniform_passes(
    shape: tuple[int, ...], is_masked: bool, axes: Any, cval: float, *given: Any
) -> list[Pass]:
    axes = _chosen_axes(axes, len(shape))
    names = ("size", "origin", "mode")
    settings = (_per_axis(name, value, len(axes)) for name, value in zip(names, given, strict=True))
    lines = []
    for axis, size, origin, mode in zip(axes, *settings, strict=True):
        if size > 1:
            weights = kernels.box((1, int(size))).weights[0].tolist()
            lines.append(_Line(axis, weights, _anchor(int(size), origin), _border(mode, cval)))
    return _separable_passes(shape, lines, is_masked)


def uniform_filter(
    input: ArrayLike,
    size: int | Sequence[int] = 3,
    output: Destination = None,
    mode: str | Sequence[str] = "reflect",
    cval: float = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The mean over a box. An axis whose size is 1 or less is left alone."""
    input = _input(input)
    given = map(_frozen, (size, origin, mode))
    return _filter(
        input,
        output,
        _uniform_passes(input.shape, isinstance(input, MaskedArray), _frozen(axes), float(cval), *given),
    )


def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Destination = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """`uniform_filter` along one axis."""
    if size < 1:
        raise _core.InvalidArgument(f"the size must be 1 or more, not {size}")
    return uniform_filter(input, size, output, mode, cval, origin, axes=axis)

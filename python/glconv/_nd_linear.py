"""The linear filters of `ndimage`."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import InvalidArgument
from ._numbers import real_number, whole_number
from ._scipy_arguments import (
    Axes,
    Destination,
    Ints,
    Modes,
    anchor_for,
    apart,
    border_for,
    box_sides,
    check_line,
    chosen_axes,
    input_array,
    one_axis,
    output_array,
    per_axis,
    placed,
    plain_array,
)
from ._stand_in import mimics_scipy, stands_in
from ._types import Array
from ._windows import apply, by_parts, check_like_scipy, correlate_into, engine, is_plain, sum_type

__all__ = [
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "laplace",
    "prewitt",
    "sobel",
    "uniform_filter",
    "uniform_filter1d",
]

Floats = float | Sequence[float]
# Given the border's constant, which differs between the parts of complex data.
Lines = Callable[[float], list[_core.Line]]

_DIFFERENCE, _SECOND_DIFFERENCE = np.array([-1.0, 0, 1]), np.array([1.0, -2, 1])
_SOBEL, _PREWITT = np.array([1.0, 2, 1]), np.ones(3)
_NUMBERS = (float, int, np.float64)
_EPSILON = np.finfo(float).eps


def _cross(rank: int) -> Array:
    steps = np.abs(np.indices((3,) * rank) - 1).sum(axis=0)
    return np.select([steps == 0, steps == 1], [-2.0 * rank, 1.0])


_CROSSES = [_cross(rank) for rank in (1, 2, 3)]


def _real_lines(input: Array, lines_for: Lines, output: Array, outside: float) -> None:
    lines = lines_for(outside)
    if not lines and input.dtype == output.dtype and type(input) is type(output) is np.ndarray:
        output[...] = input
    else:
        apply(
            lambda source, target, is_masked: engine().run_lines(source, target, lines, is_masked),
            input,
            output,
            outside,
            True,
        )


def _separable(input: Array, lines_for: Lines, output: Destination, cval: Any) -> Array:
    is_complex = input.dtype.kind == "c"
    output = output_array(output, input, is_complex)
    if is_complex:
        by_parts(
            lambda part, _, sums, outside: _real_lines(part, lines_for, sums, outside),
            input,
            None,
            output,
            cval,
        )
    else:
        _real_lines(input, lines_for, output, real_number("cval", cval))
    return output


def _dense(
    input: ArrayLike,
    weights: Array,
    output: Destination,
    mode: str,
    cval: Any,
    origin: Any,
    axes: Axes,
    flips: bool,
) -> Array:
    input = input_array(input)
    weights, anchors = placed("weights", weights, origin, axes, input.ndim)
    has_complex_weights = weights.dtype.kind == "c"
    if flips:
        weights = weights[(slice(None, None, -1),) * weights.ndim + (...,)]
        anchors = [length - 1 - anchor for length, anchor in zip(weights.shape, anchors, strict=True)]
    elif has_complex_weights:
        weights = weights.conj()
    output = output_array(output, input, has_complex_weights or input.dtype.kind == "c")
    correlate_into(input, weights, output, anchors, border_for(mode), cval)
    return output


def _along_axis(
    input: Array,
    weights: Array,
    axis: int,
    output: Destination,
    mode: str,
    cval: Any,
    origin: int,
    flips: bool,
) -> Array:
    axis = one_axis(axis, input.ndim)
    if weights.ndim != 1 or not weights.size or weights.dtype.kind not in "buif":
        return _dense(input, weights, output, mode, cval, origin, [axis], flips)
    anchor, border = anchor_for(weights.size, origin), border_for(mode)
    if flips:
        weights, anchor = weights[::-1], weights.size - 1 - anchor
    factor = np.ascontiguousarray(weights, float)
    return _separable(
        input, lambda outside: [_core.given_line(axis, factor, anchor, border, outside)], output, cval
    )


def _dense_weights(weights: ArrayLike) -> Array:
    array = plain_array(weights)
    if not mimics_scipy.get() or array.dtype.kind not in "fc":
        return array
    # SciPy leaves these out.
    return np.where(np.abs(array) <= _EPSILON, 0, array)


@stands_in("ndimage")
def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Destination = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Correlates with weights that have as many axes as the input has, or as `axes` names."""
    return _dense(input, _dense_weights(weights), output, mode, cval, origin, axes, False)


@stands_in("ndimage")
def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Destination = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Convolves with weights that have as many axes as the input has, or as `axes` names."""
    return _dense(input, _dense_weights(weights), output, mode, cval, origin, axes, True)


@stands_in("ndimage")
def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Destination = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """Correlates along one axis."""
    return _along_axis(input_array(input), plain_array(weights), axis, output, mode, cval, origin, False)


@stands_in("ndimage")
def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Destination = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """Convolves along one axis."""
    return _along_axis(input_array(input), plain_array(weights), axis, output, mode, cval, origin, True)


def _gaussian_line(
    axis: int, sigma: Any, order: Any, mode: str, radius: Any, truncate: float, outside: float
) -> _core.Line | None:
    sigma, order = real_number("sigma", sigma), whole_number("order", order)
    if not 0 <= sigma < math.inf:
        raise InvalidArgument(f"sigma must be finite, and 0 or more, not {sigma}")
    if sigma <= 1e-15:
        return None
    if order < 0:
        raise InvalidArgument(f"the order must not be negative, as {order} is")
    if radius is None:
        if not truncate * sigma > -1.5:
            raise InvalidArgument(f"truncate must be 0 or more, not {truncate}")
        radius = int(min(truncate, 10) * sigma + 0.5)
    elif not isinstance(radius, int | np.integer) or radius < 0:
        raise InvalidArgument(f"the radius must be a whole number from 0 up, not {radius}")
    return _core.gaussian_line(axis, sigma, order, min(int(radius), 1 << 60), border_for(mode), outside)


def _gaussian(
    input: Array,
    sigma: Any,
    order: Any,
    output: Destination,
    mode: Modes,
    cval: Any,
    axes: Axes = None,
    truncate: float = 4.0,
    radius: Any = None,
) -> Array:
    axes, truncate = chosen_axes(axes, input.ndim), real_number("truncate", truncate)
    count = len(axes)
    sigmas, orders = per_axis("sigma", sigma, count), per_axis("order", order, count)
    modes, radii = per_axis("mode", mode, count), per_axis("radius", radius, count)

    def lines_for(outside: float) -> list[_core.Line]:
        shared = (truncate,) * count, (outside,) * count
        return list(filter(None, map(_gaussian_line, axes, sigmas, orders, modes, radii, *shared)))

    return _separable(input, lines_for, output, cval)


@stands_in("ndimage")
def gaussian_filter(
    input: ArrayLike,
    sigma: Floats,
    order: Ints = 0,
    output: Destination = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Sequence[int | None] | None = None,
    axes: Axes = None,
) -> Array:
    """A Gaussian blur, or its derivative of the given order. An axis whose sigma is 0 is left alone."""
    if (
        output is radius is axes is None
        and type(order) is int
        and type(sigma) in _NUMBERS
        and type(cval) in _NUMBERS
        and type(truncate) in _NUMBERS
        and is_plain(input)
    ):
        plain_sigma: Any = sigma
        if (
            not (order or cval or mimics_scipy.get())
            and 1e-15 < plain_sigma < 1e6
            and 0 <= truncate < 1e6
            and type(mode) is str
        ):
            result = np.empty(input.shape, input.dtype)
            engine().run_gaussian(input, result, plain_sigma, truncate, border_for(mode))
            return result
    return _gaussian(input_array(input), sigma, order, output, mode, cval, axes, truncate, radius)


@stands_in("ndimage")
def gaussian_filter1d(
    input: ArrayLike,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Destination = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """`gaussian_filter` along one axis."""
    input = input_array(input)
    return _gaussian(
        input, sigma, order, output, mode, cval, [one_axis(axis, input.ndim)], truncate, [radius]
    )


def _uniform(
    input: Array, size: Any, output: Destination, mode: Modes, cval: Any, origin: Any, axes: Sequence[int]
) -> Array:
    sides = box_sides(axes, size, origin, mode)
    return _separable(
        input, lambda outside: [_core.mean_line(*side, outside) for side in sides], output, cval
    )


@stands_in("ndimage")
def uniform_filter(
    input: ArrayLike,
    size: Ints = 3,
    output: Destination = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The mean over a box. An axis whose size is 1 or less is left alone."""
    input = input_array(input)
    return _uniform(input, size, output, mode, cval, origin, chosen_axes(axes, input.ndim))


@stands_in("ndimage")
def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Destination = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """`uniform_filter` along one axis."""
    input = input_array(input)
    check_line(size, origin)
    return _uniform(input, size, output, mode, cval, origin, [one_axis(axis, input.ndim)])


def _edges(input: Array, axis: int, output: Destination, mode: Modes, cval: Any, smoothing: Array) -> Array:
    axis, modes = one_axis(axis, input.ndim), per_axis("mode", mode, input.ndim)

    def lines_for(outside: float) -> list[_core.Line]:
        lines = [
            _core.given_line(along, _DIFFERENCE if along == axis else smoothing, 1, border_for(name), outside)
            for along, name in enumerate(modes)
        ]
        return [lines.pop(axis), *lines]

    output = output_array(output, input, input.dtype.kind == "c")
    if output.dtype.kind != "u" or input.ndim == 1:
        return _separable(input, lines_for, output, cval)
    # SciPy defines these by correlate1d into the output's type, which here keeps only the rises.
    rises = _separable(input, lambda outside: lines_for(outside)[:1], output.dtype, cval)
    return _separable(rises, lambda outside: lines_for(outside)[1:], output, cval)


@stands_in("ndimage")
def sobel(
    input: ArrayLike, axis: int = -1, output: Destination = None, mode: Modes = "reflect", cval: complex = 0.0
) -> Array:
    """The central difference along `axis`, smoothed by 1 2 1 along all others."""
    return _edges(input_array(input), axis, output, mode, cval, _SOBEL)


@stands_in("ndimage")
def prewitt(
    input: ArrayLike, axis: int = -1, output: Destination = None, mode: Modes = "reflect", cval: complex = 0.0
) -> Array:
    """The central difference along `axis`, smoothed by 1 1 1 along all others."""
    return _edges(input_array(input), axis, output, mode, cval, _PREWITT)


def _over_axes(
    term: Callable[[int, str, np.dtype[Any]], Array],
    input: Array,
    output: Destination,
    mode: Modes,
    axes: Iterable[int],
    is_magnitude: bool = False,
) -> Array:
    """Adds up a term for each axis, or takes the root of the sum of their squares."""
    axes, is_new = list(axes), not isinstance(output, np.ndarray)
    output = output_array(output, input, input.dtype.kind == "c")
    if mimics_scipy.get() and output.dtype.kind not in "fc":
        check_like_scipy(input, output, 0, True)
    dtype, total = sum_type(input, output), input
    with np.errstate(invalid="ignore"):
        for axis, name in zip(axes, per_axis("mode", mode, len(axes)), strict=True):
            part = term(axis, name, dtype)
            if is_magnitude:
                part *= part
            total = part if total is input else np.add(total, part, out=total)
        if is_magnitude and axes:
            np.sqrt(total, out=total)
    if is_new and axes and total.dtype == output.dtype:
        return total
    return _separable(total, lambda _: [], output, 0)


@stands_in("ndimage")
def laplace(
    input: ArrayLike,
    output: Destination = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
) -> Array:
    """The sum of the second differences along the axes."""
    array = apart(input_array(input), output)
    chosen = chosen_axes(axes, array.ndim)
    if isinstance(mode, str) and 1 <= len(chosen) <= len(_CROSSES):
        return _dense(array, _CROSSES[len(chosen) - 1], output, mode, cval, 0, axes, False)

    def term(axis: int, name: str, dtype: np.dtype[Any]) -> Array:
        return _dense(array, _SECOND_DIFFERENCE, dtype, name, cval, 0, [axis], False)

    return _over_axes(term, array, output, mode, chosen)


def _gaussian_term(
    input: Array, sigma: Any, order: int, cval: Any, options: dict[str, Any]
) -> Callable[[int, str, np.dtype[Any]], Array]:
    if unknown := options.keys() - {"truncate", "radius"}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")

    def term(axis: int, mode: str, dtype: np.dtype[Any]) -> Array:
        orders = [order * (along == axis) for along in range(input.ndim)]
        return _gaussian(input, sigma, orders, dtype, mode, cval, **options)

    return term


@stands_in("ndimage")
def gaussian_laplace(
    input: ArrayLike,
    sigma: Floats,
    output: Destination = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Array:
    """The sum of a Gaussian's second derivatives. It takes `truncate` and `radius` too."""
    input = apart(input_array(input), output)
    chosen = chosen_axes(axes, input.ndim)
    sigmas = per_axis("sigma", sigma, len(chosen))
    if len(chosen) < input.ndim:
        sigmas = [sigmas[chosen.index(axis)] if axis in chosen else 0 for axis in range(input.ndim)]
    return _over_axes(_gaussian_term(input, sigmas, 2, cval, kwargs), input, output, mode, chosen)


@stands_in("ndimage")
def gaussian_gradient_magnitude(
    input: ArrayLike,
    sigma: Floats,
    output: Destination = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Array:
    """The length of the gradient along `axes`. As in SciPy, `sigma` blurs along all axes of the input."""
    input = apart(input_array(input), output)
    term = _gaussian_term(input, sigma, 1, cval, kwargs)
    return _over_axes(term, input, output, mode, chosen_axes(axes, input.ndim), True)

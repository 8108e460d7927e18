"""The rank filters and the grey morphology of `ndimage`."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ._core import BorderMode, InvalidArgument, Unsupported
from ._numbers import real_number, whole_number
from ._scipy_arguments import (
    Axes,
    Destination,
    Ints,
    Modes,
    Side,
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
    reflected,
    reflected_origin,
)
from ._stand_in import mimics_scipy, stands_in
from ._types import Array
from ._windows import MOST_AXES, rank_into

__all__ = [
    "black_tophat",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "maximum_filter",
    "maximum_filter1d",
    "median_filter",
    "minimum_filter",
    "minimum_filter1d",
    "morphological_gradient",
    "morphological_laplace",
    "percentile_filter",
    "rank_filter",
    "white_tophat",
]


class _Window(NamedTuple):
    """The arguments that these filters share, as they were given."""

    size: Any
    footprint: Array | None
    mode: Modes
    cval: Any
    origin: Any
    axes: Axes


def _window(size: Any, footprint: Any, mode: Modes, cval: Any, origin: Any, axes: Axes) -> _Window:
    if footprint is not None:
        if size is not None:
            warnings.warn("ignoring size because footprint is set", UserWarning, stacklevel=4)
        footprint = plain_array(footprint).astype(bool, copy=False)
        if not np.count_nonzero(footprint):
            raise InvalidArgument("the footprint is empty: all of its values are 0")
    elif size is None:
        raise InvalidArgument("give a size or a footprint")
    return _Window(size, footprint, mode, cval, origin, axes)


def _within_reach(side: Side, extent: int) -> Side:
    """Further on, a border shows no new value."""
    axis, length, anchor, border = side
    if length <= 2 * extent + 1:
        return side
    if border in (BorderMode.constant, BorderMode.replicate):
        before, after = min(anchor, extent), min(length - 1 - anchor, extent)
        return axis, before + after + 1, before, border
    return axis, 2 * extent + 1, extent, border


def _box_extreme(input: Array, window: _Window, size: Any, output: Array, is_maximum: bool) -> None:
    """Up to three sides that share a border make one pass."""
    sides = box_sides(chosen_axes(window.axes, input.ndim), size, window.origin, window.mode)
    sides = [_within_reach(side, input.shape[side[0]]) for side in sides]
    if not sides and input.dtype == output.dtype and input.dtype.kind != "c" and type(input) is type(output):
        output[...] = input
        return
    # For a larger box, setting up one pass takes longer than another pass.
    most_cells = max(min(input.size // 4, 1 << 16), 1000)
    while True:
        lengths, anchors, cells = [1] * input.ndim, [0] * input.ndim, 1
        border = sides[0][3] if sides else border_for("nearest")
        for side in [side for side in sides if side[3] is border][:MOST_AXES]:
            if cells > 1 and cells * side[1] > most_cells:
                break
            sides.remove(side)
            lengths[side[0]], anchors[side[0]] = side[1:3]
            cells *= side[1]
        target = output_array(output.dtype, input) if sides else output
        rank_into(
            input, lengths, target, anchors, math.prod(lengths) - 1 if is_maximum else 0, border, window.cval
        )
        if not sides:
            return
        input = target


def _extreme(input: Array, window: _Window, output: Destination, is_maximum: bool) -> Array:
    output, footprint = output_array(output, input), window.footprint
    if footprint is None:
        _box_extreme(input, window, window.size, output, is_maximum)
    elif (count := int(np.count_nonzero(footprint))) == footprint.size:
        _box_extreme(input, window, footprint.shape, output, is_maximum)
    else:
        footprint, anchors = placed("footprint", footprint, window.origin, window.axes, input.ndim)
        rank_into(
            input,
            footprint,
            output,
            anchors,
            count - 1 if is_maximum else 0,
            border_for(window.mode),
            window.cval,
        )
    return output


def _ranked(input: Array, window: _Window, output: Destination, rank_of: Callable[[int], int]) -> Array:
    footprint: Array | Sequence[int]
    if window.footprint is None and window.axes is None:
        footprint = lengths = _box_lengths(window.size, input.ndim)
        anchors = list(map(anchor_for, lengths, per_axis("origin", window.origin, input.ndim)))
        count = math.prod(lengths)
    else:
        cells = window.footprint
        if cells is None:
            cells = np.ones(_box_lengths(window.size, len(chosen_axes(window.axes, input.ndim))), bool)
        footprint, anchors = placed("footprint", cells, window.origin, window.axes, input.ndim)
        count, lengths = int(np.count_nonzero(footprint)), footprint.shape
    if input.ndim == 1 and count < lengths[0] and mimics_scipy.get():
        raise Unsupported("SciPy ignores the holes in a footprint of one axis")
    rank = rank_of(count)
    if not -count <= rank < count:
        raise InvalidArgument(f"the footprint has {count} values, so the rank cannot be {rank}")
    rank %= count
    if rank in (0, count - 1) and count == math.prod(lengths):
        origins = [anchor - length // 2 for anchor, length in zip(anchors, lengths, strict=True)]
        mode = window.mode
        if not isinstance(mode, str):
            axes = chosen_axes(window.axes, input.ndim)
            modes = dict(zip(axes, per_axis("mode", mode, len(axes)), strict=True))
            mode = [modes.get(axis, "nearest") for axis in range(input.ndim)]
        return _extreme(input, _Window(lengths, None, mode, window.cval, origins, None), output, rank > 0)
    output = output_array(output, input)
    rank_into(input, footprint, output, anchors, rank, border_for(window.mode), window.cval)
    return output


def _box_lengths(size: Any, count: int) -> Sequence[int]:
    lengths = [whole_number("size", length) for length in per_axis("size", size, count)]
    if min(lengths, default=1) < 1 or math.prod(lengths) > 1 << 24:
        raise InvalidArgument(f"the size must be 1 or more, and span at most 2**24 values, not {size}")
    return lengths


@stands_in("ndimage")
def rank_filter(
    input: ArrayLike,
    rank: int,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Destination = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The value that so many of those under the footprint lie below; -1 is the greatest."""
    window = _window(size, footprint, mode, cval, origin, axes)
    return _ranked(input_array(input), window, output, lambda _: whole_number("rank", rank))


@stands_in("ndimage")
def median_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Destination = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The middle value under the footprint. Of an even number it is the upper one."""
    window = _window(size, footprint, mode, cval, origin, axes)
    return _ranked(input_array(input), window, output, lambda count: count // 2)


@stands_in("ndimage")
def percentile_filter(
    input: ArrayLike,
    percentile: float,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Destination = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The value that this share of those under the footprint lie below. A negative one counts from 100."""
    percent = real_number("percentile", percentile)
    if not -100 <= percent <= 100:
        raise InvalidArgument(f"the percentile must lie between -100 and 100, not at {percent}")
    percent += 100 * (percent < 0)
    window = _window(size, footprint, mode, cval, origin, axes)
    return _ranked(
        input_array(input), window, output, lambda count: min(int(count * percent / 100), count - 1)
    )


@stands_in("ndimage")
def minimum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Destination = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The least value under the footprint."""
    return _extreme(input_array(input), _window(size, footprint, mode, cval, origin, axes), output, False)


@stands_in("ndimage")
def maximum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Destination = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """The greatest value under the footprint."""
    return _extreme(input_array(input), _window(size, footprint, mode, cval, origin, axes), output, True)


def _along_line(input: Array, size: int, axis: int, mode: str, cval: float, origin: int) -> _Window:
    check_line(size, origin)
    return _Window(size, None, mode, cval, origin, [one_axis(axis, input.ndim)])


@stands_in("ndimage")
def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Destination = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """`minimum_filter` along one axis."""
    input = input_array(input)
    return _extreme(input, _along_line(input, size, axis, mode, cval, origin), output, False)


@stands_in("ndimage")
def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Destination = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """`maximum_filter` along one axis."""
    input = input_array(input)
    return _extreme(input, _along_line(input, size, axis, mode, cval, origin), output, True)


def _eroded(input: Array, window: _Window, output: Destination = None) -> Array:
    return _extreme(input, window, output, False)


def _dilated(input: Array, window: _Window, output: Destination = None) -> Array:
    size, footprint, mode, cval, origin, axes = window
    if footprint is not None:
        footprint, origin = reflected(footprint, origin)
    else:
        count = len(chosen_axes(axes, input.ndim))
        lengths = [whole_number("size", length) for length in per_axis("size", size, count)]
        origin = list(map(reflected_origin, lengths, per_axis("origin", origin, count)))
    return _extreme(input, _Window(size, footprint, mode, cval, origin, axes), output, True)


class GreyFilter(Protocol):
    def __call__(
        self,
        input: ArrayLike,
        size: Ints | None = None,
        footprint: ArrayLike | None = None,
        structure: ArrayLike | None = None,
        output: Destination = None,
        mode: Modes = "reflect",
        cval: float = 0.0,
        origin: Ints = 0,
        *,
        axes: Axes = None,
    ) -> Array: ...


def _grey(rule: Callable[[Array, _Window, Destination], Array]) -> GreyFilter:
    """Gives a rule the signature that all of SciPy's grey morphology has."""

    def function(
        input: ArrayLike,
        size: Ints | None = None,
        footprint: ArrayLike | None = None,
        structure: ArrayLike | None = None,
        output: Destination = None,
        mode: Modes = "reflect",
        cval: float = 0.0,
        origin: Ints = 0,
        *,
        axes: Axes = None,
    ) -> Array:
        if structure is not None:
            heights = plain_array(structure)
            if heights.any() or (footprint is not None and np.shape(footprint) != heights.shape):
                raise Unsupported("the structure is not flat")
            if footprint is None:
                size, footprint = None, np.ones(heights.shape, bool)
        return rule(input_array(input), _window(size, footprint, mode, cval, origin, axes), output)

    function.__name__ = function.__qualname__ = rule.__name__
    function.__doc__ = rule.__doc__
    return stands_in("ndimage")(function)


def _difference(larger: Array, smaller: Array, result: Array) -> Array:
    """It wraps around as in SciPy, where a border or an origin makes it negative."""
    subtract = np.bitwise_xor if larger.dtype == smaller.dtype == bool else np.subtract
    difference: Array = subtract(larger, smaller, out=result)
    return difference


@_grey
def grey_erosion(input: Array, window: _Window, output: Destination) -> Array:
    """The minimum under the footprint."""
    return _eroded(input, window, output)


@_grey
def grey_dilation(input: Array, window: _Window, output: Destination) -> Array:
    """The maximum under the reflected footprint."""
    return _dilated(input, window, output)


@_grey
def grey_opening(input: Array, window: _Window, output: Destination) -> Array:
    """Removes bright details that the footprint does not fit into."""
    return _dilated(_eroded(input, window), window, output)


@_grey
def grey_closing(input: Array, window: _Window, output: Destination) -> Array:
    """Fills dark details that the footprint does not fit into."""
    return _eroded(_dilated(input, window), window, output)


@_grey
def morphological_gradient(input: Array, window: _Window, output: Destination) -> Array:
    """The dilation less the erosion."""
    high = _dilated(input, window)
    low = _eroded(input, window, output if isinstance(output, np.ndarray) else None)
    return _difference(high, low, low)


@_grey
def morphological_laplace(input: Array, window: _Window, output: Destination) -> Array:
    """The dilation plus the erosion, less twice the input."""
    input, high = apart(input, output), _dilated(input, window)
    result = _eroded(input, window, output if isinstance(output, np.ndarray) else None)
    result += high
    result -= input
    result -= input
    return result


@_grey
def white_tophat(input: Array, window: _Window, output: Destination) -> Array:
    """The bright details that an opening removes."""
    input = apart(input, output)
    opened = _dilated(_eroded(input, window), window, output)
    return _difference(input, opened, opened)


@_grey
def black_tophat(input: Array, window: _Window, output: Destination) -> Array:
    """The dark details that a closing fills."""
    input = apart(input, output)
    closed = _eroded(_dilated(input, window), window, output)
    return _difference(closed, input, closed)

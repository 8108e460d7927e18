"""Stands in for `scipy.signal`. Its convolutions and medians run in glconv, and other names are SciPy's own.

glconv picks the method itself, and keeps its accuracy rule in each. So where SciPy's FFT spreads a NaN, or
the rounding error of a bright value, over the whole result, here they reach only their own sums.
"""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._core import BorderMode, InvalidArgument, Unsupported
from ._numbers import real_number
from ._scipy_arguments import Axes, Ints, chosen_axes, per_axis, plain_array
from ._stand_in import all_names, mimics_scipy, scipy_attribute, stands_in
from ._types import Array
from ._windows import correlate_into, peak_of, rank_into

_BOUNDARIES = {
    "fill": BorderMode.constant,
    "pad": BorderMode.constant,
    "wrap": BorderMode.wrap,
    "circular": BorderMode.wrap,
    "symm": BorderMode.symmetric,
    "symmetric": BorderMode.symmetric,
}


def _operands(in1: ArrayLike, in2: ArrayLike, mode: str) -> tuple[Array, Array]:
    first, second = plain_array(in1), plain_array(in2)
    if first.ndim != second.ndim:
        raise InvalidArgument(
            f"in1 and in2 should have the same number of axes, not {first.ndim} and {second.ndim}"
        )
    if mode not in ("full", "same", "valid"):
        raise InvalidArgument(f"unknown mode {mode!r}; use full, same or valid")
    for array in (first, second):
        if not array.size or not array.ndim:
            raise Unsupported("an input is empty, or has no axes")
        if array.dtype.kind not in "buifc" or array.real.itemsize > 8:
            raise Unsupported(f"glconv has no type {array.dtype}")
    return first, second


def _swaps_for_valid(first: Array, second: Array, axes: Sequence[int]) -> bool:
    if all(first.shape[axis] >= second.shape[axis] for axis in axes):
        return False
    if all(first.shape[axis] <= second.shape[axis] for axis in axes):
        return True
    raise InvalidArgument(
        f"in mode 'valid', in1 or in2 must fit inside the other, unlike {first.shape} and {second.shape}"
    )


def _flipped(array: Array) -> Array:
    return array[(slice(None, None, -1),) * array.ndim]


def _result_shape(first: Array, second: Array, mode: str) -> list[int]:
    sign = {"full": 1, "same": 0, "valid": -1}[mode]
    return [length + sign * (taps - 1) for length, taps in zip(first.shape, second.shape, strict=True)]


def _convolve_into(
    first: Array,
    second: Array,
    mode: str,
    output: Array,
    border: BorderMode = BorderMode.constant,
    outside: Any = 0,
) -> None:
    if mode == "full" and second.size > first.size and border is BorderMode.constant and outside == 0:
        first, second = second, first
    correlate_into(
        first, _flipped(second), output, [taps // 2 for taps in second.shape], border, outside, mode
    )


def _convolved(
    first: Array, second: Array, mode: str, border: BorderMode = BorderMode.constant, outside: Any = 0
) -> Array:
    """In the operands' common type. Integers are exact, and wrap around as in SciPy."""
    if mode == "valid" and _swaps_for_valid(first, second, range(first.ndim)):
        first, second = second, first
    dtype = sums = np.result_type(first.dtype, second.dtype)
    if dtype.kind == "b":
        raise Unsupported("both inputs are bool")
    if dtype.kind in "iu":
        most = max(peak_of(first), abs(outside)) * np.abs(second, dtype=float).sum()
        if most >= 2**53:
            raise Unsupported("the sums are too large to be exact in float64")
        sums = np.dtype(np.float32 if most < 2**24 else np.float64)
    output = np.empty(_result_shape(first, second, mode), sums)
    _convolve_into(first, second, mode, output, border, outside)
    return output if sums is dtype else output.astype(np.int64).astype(dtype, copy=False)


def _leave_like_sizes(first: Array, second: Array) -> None:
    """One transform of all, with no proof of its accuracy, is then two to four times as quick."""
    smaller, larger = sorted((first.size, second.size))
    if mimics_scipy.get() and smaller > max(1000, larger / 16):
        raise Unsupported("SciPy is sooner on inputs of like size")


def _check_method(method: str) -> None:
    if method not in ("auto", "direct", "fft"):
        raise InvalidArgument(f"unknown method {method!r}; use auto, direct or fft")


@stands_in("signal")
def convolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Array:
    """Convolves two arrays of any one rank, with zeros beyond them."""
    _check_method(method)
    first, second = _operands(in1, in2, mode)
    _leave_like_sizes(first, second)
    return _convolved(first, second, mode)


@stands_in("signal")
def correlate(in1: ArrayLike, in2: ArrayLike, mode: str = "full", method: str = "auto") -> Array:
    """Convolves `in1` with the reversed conjugate of `in2`."""
    _check_method(method)
    first, second = _operands(in1, in2, mode)
    _leave_like_sizes(first, second)
    return _convolved(first, _flipped(second.conj() if second.dtype.kind == "c" else second), mode)


def _along_axes(in1: ArrayLike, in2: ArrayLike, mode: str, axes: Axes) -> Array:
    first, second = _operands(in1, in2, mode)
    _leave_like_sizes(first, second)
    chosen = chosen_axes(axes, first.ndim)
    if not chosen:
        raise InvalidArgument("axes cannot be empty")
    chosen = [axis for axis in chosen if first.shape[axis] > 1 and second.shape[axis] > 1]
    if not chosen:
        raise Unsupported("there is nothing to sum")
    others = [axis for axis in range(first.ndim) if axis not in chosen]
    if any(
        first.shape[axis] != second.shape[axis]
        for axis in others
        if first.shape[axis] > 1 < second.shape[axis]
    ):
        raise InvalidArgument(
            f"in1 and in2 do not broadcast along the other axes: {first.shape} and {second.shape}"
        )
    if mode == "valid" and _swaps_for_valid(first, second, chosen):
        first, second = second, first
    # Along these, each place has a kernel of its own. Where `first` has one place, convolving broadcasts it.
    batched = [
        axis for axis in others if second.shape[axis] > 1 and (first.shape[axis] > 1 or mode == "valid")
    ]
    shape = _result_shape(first, second, mode)
    for axis in batched:
        shape[axis] = second.shape[axis]
    floats = (array.dtype if array.dtype.kind in "fc" else np.float64 for array in (first, second))
    output = np.empty(shape, np.result_type(np.float32, *floats))
    if not batched:
        _convolve_into(first, second, mode, output)
        return output
    counts = [shape[axis] for axis in batched]
    if output.size < 2000 * math.prod(counts) > 2000 * 4:
        raise Unsupported("many short inputs have a kernel each")
    for place in np.ndindex(*counts):
        own = dict(zip(batched, (slice(index, index + 1) for index in place), strict=True))
        signal, kernel, sums = (
            array[
                tuple(
                    own.get(axis, slice(None)) if length > 1 else slice(None)
                    for axis, length in enumerate(array.shape)
                )
            ]
            for array in (first, second, output)
        )
        _convolve_into(signal, kernel, mode, sums)
    return output


@stands_in("signal")
def fftconvolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", axes: Axes = None) -> Array:
    """Convolves along `axes`, and broadcasts along the others. The result is real or complex floats."""
    return _along_axes(in1, in2, mode, axes)


@stands_in("signal")
def oaconvolve(in1: ArrayLike, in2: ArrayLike, mode: str = "full", axes: Axes = None) -> Array:
    """The same as `fftconvolve`."""
    return _along_axes(in1, in2, mode, axes)


def _planar(first: Array, second: Array, mode: str, boundary: str, fillvalue: Any) -> Array:
    if first.ndim != 2:
        raise InvalidArgument(f"in1 and in2 must have two axes, not {first.ndim}")
    if boundary not in _BOUNDARIES:
        raise InvalidArgument(f"unknown boundary {boundary!r}; use fill, wrap or symm")
    dtype = np.result_type(first.dtype, second.dtype)
    if np.size(fillvalue) != 1 or (np.iscomplexobj(fillvalue) and dtype.kind != "c"):
        raise InvalidArgument(f"fillvalue must be one number that {dtype} can hold, not {fillvalue!r}")
    outside = (
        np.asarray(fillvalue).astype(dtype).item() if _BOUNDARIES[boundary] is BorderMode.constant else 0
    )
    if outside.imag and mode != "valid":
        return _convolved(first.astype(dtype, copy=False), second, mode, BorderMode.constant, outside)
    return _convolved(first, second, mode, _BOUNDARIES[boundary], outside.real)


@stands_in("signal")
def convolve2d(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", boundary: str = "fill", fillvalue: complex = 0
) -> Array:
    """`convolve` in two dimensions. The boundary is "fill", "wrap" or "symm"."""
    return _planar(*_operands(in1, in2, mode), mode, boundary, fillvalue)


@stands_in("signal")
def correlate2d(
    in1: ArrayLike, in2: ArrayLike, mode: str = "full", boundary: str = "fill", fillvalue: complex = 0
) -> Array:
    """`correlate` in two dimensions. As in SciPy, its "same" lies one further on under an even length."""
    first, second = _operands(in1, in2, mode)
    is_complex = "c" in (first.dtype.kind, second.dtype.kind)
    if mimics_scipy.get() and is_complex and mode == "valid" and second.size > first.size:
        raise Unsupported("SciPy conjugates this result")
    second = _flipped(second.conj() if second.dtype.kind == "c" else second)
    if mode == "same" and not all(length % 2 for length in second.shape):
        padded = np.zeros([length | 1 for length in second.shape], second.dtype)
        padded[tuple(map(slice, second.shape))] = second
        second = padded
    return _planar(first, second, mode, boundary, fillvalue)


def _median(values: Array, kernel_size: Any, warns: bool) -> Array:
    if values.dtype.kind not in "iu" and values.dtype.char not in "fd":
        raise InvalidArgument(f"the input's type {values.dtype} is not supported; use integers or floats")
    sizes = [
        real_number("kernel_size", size)
        for size in per_axis("kernel_size", 3 if kernel_size is None else kernel_size, values.ndim)
    ]
    if any(size < 1 or size % 2 != 1 for size in sizes):
        raise InvalidArgument(f"kernel_size must be odd along each axis, not {kernel_size}")
    lengths = list(map(int, sizes))
    if warns and any(size > length for size, length in zip(lengths, values.shape, strict=True)):
        warnings.warn("kernel_size exceeds volume extent, so zeros are taken in", stacklevel=4)
    output = np.empty(values.shape, values.dtype.newbyteorder("="))
    anchors = [length // 2 for length in lengths]
    rank_into(values, lengths, output, anchors, math.prod(lengths) // 2, BorderMode.constant, 0)
    return output


@stands_in("signal")
def medfilt(volume: ArrayLike, kernel_size: Ints | None = None) -> Array:
    """The median over a box of odd sides, by default 3, with zeros beyond the array."""
    return _median(np.atleast_1d(plain_array(volume)), kernel_size, True)


@stands_in("signal")
def medfilt2d(input: ArrayLike, kernel_size: Ints = 3) -> Array:
    """`medfilt` in two dimensions."""
    image = plain_array(input)
    if image.ndim != 2:
        raise Unsupported("the input does not have two axes")
    return _median(image, kernel_size, False)


def __dir__() -> list[str]:
    return all_names("signal")


def __getattr__(name: str) -> Any:
    # SciPy is not imported until it is needed.
    return all_names("signal") if name == "__all__" else scipy_attribute("signal", name)

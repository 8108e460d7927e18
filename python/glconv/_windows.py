"""Brings arrays of any type to the library's filters along any axes, and their results back."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeGuard

import numpy as np
from numpy.ma import MaskedArray

from . import _core
from ._core import BorderMode, Unsupported
from ._device import Device
from ._masks import type_for_nans, with_mask, with_nans
from ._numbers import real_number
from ._stand_in import mimics_scipy
from ._types import DTYPES, PIXEL_TYPES, Array, readable, store_rounded, stored_type, with_plain_truths

# From a source to a target, both of the library's types, and whether a NaN stands for a masked value.
Run = Callable[[Array, Array, bool], None]
MOST_AXES = 3

_BOOL, _I32, _F32, _F64 = np.dtype(bool), DTYPES["i32"], DTYPES["f32"], DTYPES["f64"]
_PADDINGS = {
    BorderMode.symmetric: "symmetric",
    BorderMode.reflect101: "reflect",
    BorderMode.replicate: "edge",
    BorderMode.wrap: "wrap",
}


@functools.cache
def engine() -> _core.ArrayFilter:
    return _core.ArrayFilter(Device()._core)


def sum_type(input: Array, output: Array) -> np.dtype[Any]:
    """What sums from and to these are made in."""
    return np.promote_types(np.promote_types(input.dtype, _F32), np.promote_types(output.dtype, _F32))


def check_like_scipy(input: Array, output: Array, outside: float, sums: bool) -> None:
    """Raises Unsupported where the result would differ from SciPy's by more than float rounding."""
    if isinstance(output, MaskedArray) or DTYPES["f16"] in (input.dtype, output.dtype):
        raise Unsupported("SciPy has no masks and no float16")
    if output.dtype.kind not in "fc" and (sums or not np.can_cast(input.dtype, output.dtype)):
        raise Unsupported("SciPy truncates integer results")
    if not sums and outside != 0 and not _holds(input.dtype, outside):
        raise Unsupported("SciPy converts cval to the input's type")
    if input.dtype == _BOOL and with_plain_truths(input) is not input:
        raise Unsupported("SciPy may read a True as its byte")
    if not math.isfinite(outside) or (input.dtype.kind in "fc" and not _is_moderate(input)):
        raise Unsupported("SciPy spreads NaN and Inf differently, and overflows later")


def _is_moderate(values: Array) -> bool:
    if values.dtype.kind == "c":
        return _is_moderate(values.real) and _is_moderate(values.imag)
    limit = np.finfo(values.dtype).max / 1e8
    return bool(-limit < values.min(initial=0) and values.max(initial=0) < limit)


def _holds(dtype: np.dtype[Any], value: float) -> bool:
    if dtype.kind not in "uib":
        return True
    return (
        value == 1
        if dtype.kind == "b"
        else value % 1 == 0 and np.iinfo(dtype).min <= value <= np.iinfo(dtype).max
    )


def peak_of(integers: Array) -> int:
    plain = np.asarray(integers)
    return max(-int(plain.min(initial=0)), int(plain.max(initial=0)))


def is_plain(array: object) -> TypeGuard[Array]:
    """Whether the library takes it as it is."""
    return type(array) is np.ndarray and array.dtype in PIXEL_TYPES and array.flags.aligned and array.size > 0


def apply(run: Run, input: Array, output: Array, outside: float, sums: bool) -> None:
    """For real arrays. `outside` is the border's constant, and `sums` is false for a rank filter."""
    if mimics_scipy.get():
        check_like_scipy(input, output, outside, sums)
    if is_plain(input) and is_plain(output) and (output.dtype is input.dtype or output.dtype != _I32):
        run(input, output, False)
    elif isinstance(input, MaskedArray) or isinstance(output, MaskedArray):
        _apply_masked(run, input, output, sums)
    else:
        _apply_converted(run, input, output, sums, False)


def _apply_masked(run: Run, input: Array, output: Array, sums: bool) -> None:
    is_masked = isinstance(input, MaskedArray)
    if isinstance(output, MaskedArray):
        values = np.empty(output.shape, np.promote_types(type_for_nans(output.dtype), _F32))
        _apply_converted(run, with_nans(input), values, sums, is_masked)
        output[...] = with_mask(values, output.dtype)
    elif output.dtype.kind != "f" and np.ma.is_masked(input):
        raise TypeError("an output of integers would lose the mask; pass a masked array, or floats")
    else:
        _apply_converted(run, with_nans(input), output, sums, is_masked)


def _apply_converted(run: Run, input: Array, output: Array, sums: bool, is_masked: bool) -> None:
    for array in (input, output):
        if array.dtype.kind not in "buif" or array.itemsize > _F64.itemsize:
            raise Unsupported(f"glconv has no type {array.dtype}")
    if not input.size:
        return
    source = readable(input)
    if (
        sums
        and output.dtype.kind == "i"
        and output.itemsize == _I32.itemsize
        and source.dtype not in (_I32, _F64)
    ):
        source = source.astype(_F64)
    if output.dtype in PIXEL_TYPES and output.flags.aligned:
        return run(source, output, is_masked)
    if output.dtype == _BOOL == input.dtype and not sums:
        run(source, output.view(np.uint8), is_masked)
        return
    # A bool is whether the rounded result is not 0, whatever its sign.
    target = np.empty(output.shape, DTYPES["i16"] if output.dtype == _BOOL else stored_type(output.dtype))
    run(source, target, is_masked)
    store_rounded(target, output)


def correlate_real(
    input: Array,
    weights: Array,
    output: Array,
    anchors: Sequence[int],
    border: BorderMode,
    outside: float,
    shape: str = "same",
) -> None:
    """`weights` has an axis for each of the input's."""
    if weights.dtype.kind not in "buif":
        raise Unsupported(f"glconv has no weights of the type {weights.dtype}")
    weights = np.asarray(weights, _F64, order="C")
    run = functools.partial(_correlate, weights, anchors, border, outside, shape)
    apply(run, input, output, outside, True)


def _correlate(
    weights: Array,
    anchors: Sequence[int],
    border: BorderMode,
    outside: float,
    shape: str,
    source: Array,
    target: Array,
    is_masked: bool,
) -> None:
    lengths = weights.shape
    if len(lengths) - lengths.count(1) <= MOST_AXES:
        return engine().run_window(
            source, target, lengths, anchors, weights, None, border, outside, shape, is_masked
        )
    if is_masked:
        raise Unsupported("a masked array is filtered along three axes at most")
    # The slices of the weights along one axis each filter a shifted input, and the results add up.
    axis = min((axis for axis, length in enumerate(lengths) if length > 1), key=lengths.__getitem__)
    length, before = lengths[axis], (slice(None),) * axis
    margins = [(0, 0)] * source.ndim
    margins[axis] = {"same": (anchors[axis], length - 1 - anchors[axis]), "full": (length - 1,) * 2}.get(
        shape, (0, 0)
    )
    dtype = sum_type(source, target)
    padding: Any = {"mode": _PADDINGS[border]} if border in _PADDINGS else {"constant_values": outside}
    padded = np.pad(source.astype(dtype, copy=False), margins, **padding)
    total, part = np.zeros(target.shape, _F64), np.empty(target.shape, dtype)
    for index in range(length):
        layer = np.ascontiguousarray(weights[(*before, slice(index, index + 1))])
        shifted = padded[(*before, slice(index, index + target.shape[axis]))]
        _correlate(layer, anchors, border, outside, shape, shifted, part, False)
        with np.errstate(invalid="ignore"):
            total += part
    engine().run_lines(total, target, [], False)


def by_parts(
    filter_real: Callable[[Array, Any, Array, float], None],
    input: Array,
    weights: Any,
    output: Array,
    cval: Any,
) -> None:
    """Makes a complex filter of `filter_real(input, weights, output, cval)`. `weights` may be None."""
    if isinstance(input, MaskedArray) or isinstance(output, MaskedArray):
        raise TypeError("complex data cannot have a mask")
    if input.dtype.kind != "c" and np.iscomplexobj(cval):
        raise _core.InvalidArgument("cval cannot be complex, since the input is real")
    if mimics_scipy.get():
        check_like_scipy(input, output, abs(cval), True)
    outside = real_number("cval", np.real(cval)), real_number("cval", np.imag(cval))
    # Nothing is written until all parts have gone well.
    real, imaginary, term = (np.empty(output.shape, sum_type(input.real, output.real)) for _ in range(3))
    has_complex_weights = np.iscomplexobj(weights)
    filter_real(input.real, weights.real if has_complex_weights else weights, real, outside[0])
    if not has_complex_weights:
        filter_real(input.imag, weights, imaginary, outside[1])
    else:
        filter_real(input.real, weights.imag, imaginary, outside[0])
    if has_complex_weights and input.dtype.kind == "c":
        with np.errstate(invalid="ignore"):
            filter_real(input.imag, weights.imag, term, outside[1])
            real -= term
            filter_real(input.imag, weights.real, term, outside[1])
            imaginary += term
    output.real, output.imag = real, imaginary


def correlate_into(
    input: Array,
    weights: Array,
    output: Array,
    anchors: Sequence[int],
    border: BorderMode,
    cval: Any,
    shape: str = "same",
) -> None:
    """Complex weights are not conjugated."""
    if input.dtype.kind != "c" and weights.dtype.kind != "c":
        return correlate_real(input, weights, output, anchors, border, real_number("cval", cval), shape)

    def filter_real(values: Array, part: Array, sums: Array, outside: float) -> None:
        correlate_real(values, part, sums, anchors, border, outside, shape)

    by_parts(filter_real, input, weights, output, cval)


def rank_into(
    input: Array,
    footprint: Array | Sequence[int],
    output: Array,
    anchors: Sequence[int],
    rank: int,
    border: BorderMode,
    cval: Any,
) -> None:
    """`footprint` has an axis for each of the input's, or else is the lengths of a box."""
    if input.dtype.kind == "c":
        raise TypeError("the input is complex, and so has no order")
    outside = real_number("cval", cval) if border is BorderMode.constant else 0
    if input.dtype.kind in "iu" and input.itemsize == _F64.itemsize and peak_of(input) > 2**53:
        raise Unsupported("the integers are too large to be exact in float64")
    if input.dtype == _BOOL and outside not in (0, 1):
        raise Unsupported("cval is no bool")
    lengths, cells = (
        (footprint.shape, np.asarray(footprint, _F64, order="C"))
        if isinstance(footprint, np.ndarray)
        else (footprint, None)
    )

    def run(source: Array, target: Array, is_masked: bool) -> None:
        engine().run_window(source, target, lengths, anchors, cells, rank, border, outside, "same", is_masked)

    apply(run, input, output, outside, False)

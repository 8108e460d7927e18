"""The binary morphology of `ndimage`."""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import BorderMode, InvalidArgument, Unsupported
from ._numbers import whole_number
from ._scipy_arguments import (
    Axes,
    Ints,
    chosen_axes,
    output_array,
    placed,
    plain_array,
    reflected,
)
from ._stand_in import stands_in
from ._types import Array, with_plain_truths
from ._windows import MOST_AXES, engine

__all__ = [
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_fill_holes",
    "binary_hit_or_miss",
    "binary_opening",
    "binary_propagation",
]

_DRY, _WET = 1, 2
_ITERATIONS_WORTH_A_FLOOD = 160


class _Step(NamedTuple):
    """In a dilation True spreads to each place whose window meets it, and in an erosion False."""

    window: Array
    anchors: list[int]
    spreading: bool
    outside: bool


@functools.cache
def _cross(rank: int) -> Array:
    cross: Array = np.asarray(np.abs(np.indices((3,) * rank) - 1).sum(axis=0) <= 1)
    return cross


def _truth(name: str, values: ArrayLike) -> Array:
    array = plain_array(values)
    if array.dtype.kind == "c":
        raise TypeError(f"the {name} cannot be complex")
    if array.dtype.kind not in "buif" or not array.size or not array.ndim:
        raise Unsupported(f"the {name} is empty, or has no axes, or no numbers")
    return with_plain_truths(array.astype(bool, copy=False))


def _step(
    input: Array, structure: Any, origin: Any, axes: Axes, spreading: bool, outside: Any, reflects: bool
) -> _Step:
    window = _cross(len(chosen_axes(axes, input.ndim))) if structure is None else plain_array(structure)
    if reflects:
        window, origin = reflected(window, origin)
    window, anchors = placed("structure", np.asarray(window, bool), origin, axes, input.ndim)
    return _Step(window, anchors, spreading, bool(whole_number("border_value", outside)))


def _once(values: Array, step: _Step) -> Array:
    count, lengths = int(np.count_nonzero(step.window)), step.window.shape
    if not count:
        return np.full(values.shape, not step.spreading)
    if len(lengths) - lengths.count(1) > MOST_AXES:
        raise Unsupported("the structure spans more than three axes")
    result, cells = np.empty(values.shape, bool), np.asarray(step.window, float, order="C")
    rank = count - 1 if step.spreading else 0
    engine().run_window(
        values, result, lengths, step.anchors, cells, rank, BorderMode.constant, step.outside, "same", False
    )
    return result


def _flooded(values: Array, step: _Step, mask: Array | None, iterations: int) -> Array:
    """Where a step only ever spreads, its repeats are a flood fill. 0 of them means no limit."""
    margins = [
        max(anchor, length - 1 - anchor)
        for anchor, length in zip(step.anchors, step.window.shape, strict=True)
    ]
    shape = [length + 2 * margin for length, margin in zip(values.shape, margins, strict=True)]
    cells = np.full(shape, _WET if step.outside == step.spreading else 0, np.uint8)
    inside = cells[
        tuple(slice(margin, length - margin) for length, margin in zip(shape, margins, strict=True))
    ]
    np.multiply(values if step.spreading else ~values, np.uint8(_WET), out=inside)
    np.maximum(inside, np.uint8(_DRY) if mask is None else mask, out=inside)
    _core.flood(cells, ((step.anchors - np.argwhere(step.window)) @ cells.strides).tolist(), iterations)
    result: Array = inside == _WET if step.spreading else inside != _WET
    return result


def _repeated(values: Array, step: _Step, iterations: Any, mask: ArrayLike | None) -> Array:
    """Below 1, it goes on until nothing changes."""
    iterations = whole_number("iterations", iterations)
    free = None if mask is None else _truth("mask", mask)
    if free is not None and free.shape != values.shape:
        raise InvalidArgument(f"the mask's shape is {free.shape}, not the input's {values.shape}")
    if not 0 < iterations < _ITERATIONS_WORTH_A_FLOOD and step.window[tuple(step.anchors)]:
        return _flooded(values, step, free, min(max(iterations, 0), values.size))
    held = None if free is None else values & ~free
    for done in range(iterations) if iterations > 0 else itertools.count():
        before, values = values, _once(values, step)
        if free is not None:
            values &= free
            values |= held
        if done % 4 == 3 and np.array_equal(before, values):
            break
    return values


def _delivered(result: Array, output: Any) -> Array:
    """As in SciPy, a type in place of an array changes nothing."""
    if not isinstance(output, np.ndarray):
        return result
    if output.dtype.kind == "c":
        raise TypeError("the output cannot be complex")
    output_array(output, result)[...] = result
    return output


def _morphed(
    dilations: tuple[bool, ...],
    input: ArrayLike,
    structure: Any,
    iterations: int,
    mask: ArrayLike | None,
    outside: Any,
    origin: Any,
    axes: Axes,
) -> Array:
    values = _truth("input", input)
    for dilates in dilations:
        values = _repeated(
            values, _step(values, structure, origin, axes, dilates, outside, dilates), iterations, mask
        )
    return values


@stands_in("ndimage")
def binary_erosion(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Array | None = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """True where all under the structure is. Only places in `mask` change. `brute_force` changes nothing."""
    return _delivered(
        _morphed((False,), input, structure, iterations, mask, border_value, origin, axes), output
    )


@stands_in("ndimage")
def binary_dilation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Array | None = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """True where anything under the reflected structure is. The rest is as for `binary_erosion`."""
    return _delivered(
        _morphed((True,), input, structure, iterations, mask, border_value, origin, axes), output
    )


@stands_in("ndimage")
def binary_opening(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Array | None = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """So many erosions, and then as many dilations."""
    return _delivered(
        _morphed((False, True), input, structure, iterations, mask, border_value, origin, axes), output
    )


@stands_in("ndimage")
def binary_closing(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Array | None = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """So many dilations, and then as many erosions."""
    return _delivered(
        _morphed((True, False), input, structure, iterations, mask, border_value, origin, axes), output
    )


@stands_in("ndimage")
def binary_propagation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    output: Array | None = None,
    border_value: int = 0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Dilates within the mask until nothing changes."""
    return _delivered(_morphed((True,), input, structure, 0, mask, border_value, origin, axes), output)


@stands_in("ndimage")
def binary_fill_holes(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    output: Array | None = None,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Fills what cannot be reached from outside. As in SciPy, it returns None if given an output."""
    gaps = ~_truth("input", input)
    filled = _delivered(
        ~_morphed((True,), np.zeros(gaps.shape, bool), structure, 0, gaps, 1, origin, axes), output
    )
    return None if filled is output else filled


@stands_in("ndimage")
def binary_hit_or_miss(
    input: ArrayLike,
    structure1: ArrayLike | None = None,
    structure2: ArrayLike | None = None,
    output: Array | None = None,
    origin1: Ints = 0,
    origin2: Ints | None = None,
    *,
    axes: Axes = None,
) -> Any:
    """True where all under `structure1` is, and nothing under `structure2`. See `binary_fill_holes`."""
    values = _truth("input", input)
    hit = _cross(len(chosen_axes(axes, values.ndim))) if structure1 is None else structure1
    miss = np.logical_not(hit) if structure2 is None else structure2
    found = _once(values, _step(values, hit, origin1, axes, False, 0, False))
    found &= ~_once(
        values, _step(values, miss, origin1 if origin2 is None else origin2, axes, True, 0, False)
    )
    found = _delivered(found, output)
    return None if found is output else found

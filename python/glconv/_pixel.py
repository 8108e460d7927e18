"""Operations on single pixels. A call may mix NumPy arrays and device arrays.

A mask has one channel of any type, and any non-zero value in it selects. `axes` is as for `convolve`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._axes import checked_axes
from ._blame import names_arguments
from ._device import (
    DeviceArray,
    DeviceLike,
    Input,
    Output,
    device_for,
    is_plain,
    loaded,
    named_axes,
    operand,
    write_to,
    write_to_all,
)
from ._direct import run_kept
from ._masks import type_for_nans
from ._node import Node, call, input
from ._pipeline import Pipeline
from ._types import DTYPES, Array, as_array, result_type, stored_type

Target = TypeVar("Target", Array, DeviceArray)


def _ops(device: DeviceLike, *arrays: object) -> _core.PixelOps:
    return device_for(device, *arrays)._engine(_core.PixelOps, "estimate", "")


def _zeros(like: Input, shape: Sequence[int], dtype: DTypeLike, alpha: bool = False) -> Output:
    if isinstance(like, DeviceArray):
        return like.device.zeros(tuple(shape), dtype, alpha=alpha)
    return np.zeros(shape, dtype)


def _needs_pipeline(axes: str | None, *arrays: object) -> bool:
    """The library's pixel operations take one image, with no mask of missing pixels."""
    return axes is not None or not all(map(is_plain, arrays))


def _by_pipeline(
    key: tuple[object, ...],
    outputs: Callable[[], Sequence[Node]],
    images: dict[str, Any],
    out: Any,
    axes: str | None,
    device: DeviceLike,
    dtype: DTypeLike | None = None,
) -> Any:
    """`images` are the inputs by name. By default, a new result has the type of the first."""
    arrays = {name: loaded(image) for name, image in images.items()}
    first = arrays.pop("in")
    dtype = stored_type(first.dtype) if dtype is None else dtype

    def run(pipeline: Pipeline) -> Any:
        return pipeline(first, out, axes=axes, named=arrays)

    return run_kept(key, outputs, first, run, False, dtype, device_for(device, first, out))


def _everywhere() -> Node:
    """An image of the input's size that is nowhere 0."""
    return call("width", input())


def _selection(mask: Input | None) -> tuple[Node, dict[str, Output]]:
    """The node that selects, and the further input that it needs."""
    if mask is None:
        return _everywhere(), {}
    return input("mask"), {"mask": mask if isinstance(mask, DeviceArray) else as_array(mask)}


@names_arguments
def merge(
    planes: Sequence[Input], *, out: Output | None = None, axes: str | None = None, device: DeviceLike = None
) -> Any:
    """Up to four planes of one type, as the channels of one image. Those go on a new last axis."""
    planes = list(map(loaded, planes))
    if planes and _needs_pipeline(axes, *planes, out):
        images = {f"plane{place}" if place else "in": plane for place, plane in enumerate(planes)}
        return _by_pipeline(
            ("merge", len(images)), lambda: [call("merge", *map(input, images))], images, out, axes, device
        )
    sources = [operand(plane) for plane in planes]
    if not sources:
        raise ValueError("there are no planes to merge")
    if out is None:
        out = _zeros(planes[0], [*[1, *sources[0].shape[:2]][-2:], len(sources)], DTYPES[sources[0].type])
    write_to(out, partial(_ops(device, *planes, out).merge, sources))
    return out


@names_arguments
def split(
    image: Input, *, out: Sequence[Output] | None = None, axes: str | None = None, device: DeviceLike = None
) -> list[Any]:
    """Each of up to four channels as a plane."""
    image = loaded(image)
    if _needs_pipeline(axes, image, *(() if out is None else out)):
        names = checked_axes(image.shape, named_axes(image, axes))
        count = image.shape[names.index("c")] if "c" in names else 1
        outs = None if out is None else list(out)
        made = _by_pipeline(
            ("split", count), lambda: [input()[i] for i in range(count)], {"in": image}, outs, names, device
        )
        return list(made) if count > 1 else [made]
    source = operand(image)
    if out is None:
        channels = source.shape[2] if len(source.shape) == 3 else 1
        out = [_zeros(image, source.shape[:2], DTYPES[source.type]) for _ in range(channels)]
    planes = list(out)
    write_to_all(planes, partial(_ops(device, image, *planes).split, source))
    return planes


@names_arguments
def fill(
    image: Target,
    value: float | Sequence[float],
    mask: Input | None = None,
    *,
    axes: str | None = None,
    device: DeviceLike = None,
) -> Target:
    """Sets pixels in place to one number, or to one for each channel, as OpenCV's setTo. Returns `image`."""
    ops, values = _ops(device, image, mask), np.ravel(value).astype(float).tolist()
    if _needs_pipeline(axes, image, mask):
        where, further = _selection(mask)
        key = ("fill", repr(values), mask is None)
        _by_pipeline(
            key, lambda: [call("fill", input(), where, values)], {"in": image, **further}, image, axes, device
        )
        return image
    write_to(image, lambda target: ops.fill(target, values, None if mask is None else operand(mask)))
    return image


@names_arguments
def copy(
    image: Input,
    mask: Input | None = None,
    *,
    out: Output | None = None,
    axes: str | None = None,
    device: DeviceLike = None,
) -> Any:
    """OpenCV's copyTo. Pixels that the mask does not select keep their value: zero in a new result."""
    image = loaded(image)
    if _needs_pipeline(axes, image, mask, out):
        where, further = _selection(mask)
        before = {} if out is None or mask is None else {"before": out}

        def outputs() -> list[Node]:
            rest = input("before") if before else call("fill", input(), _everywhere(), 0)
            return [input() if mask is None else call("copy", rest, where, input())]

        return _by_pipeline(
            ("copy", *further, *before), outputs, {"in": image, **further, **before}, out, axes, device
        )
    ops, source = _ops(device, image, mask, out), operand(image)
    if out is None:
        out = _zeros(image, source.shape, DTYPES[source.type], source.alpha)
    write_to(out, lambda target: ops.copy(source, target, None if mask is None else operand(mask)))
    return out


@names_arguments
def convert(
    image: Input,
    dtype: DTypeLike | None = None,
    scale: float = 1,
    offset: float = 0,
    *,
    out: Output | None = None,
    axes: str | None = None,
    device: DeviceLike = None,
) -> Any:
    """scale * value + offset as `dtype`, or in `out`, as OpenCV's convertTo. No range scaling is implied.

    Integers round half to even and saturate, and NaN becomes 0.
    """
    if out is not None and dtype is not None:
        raise TypeError("give dtype or out, not both")
    image = loaded(image)
    if _needs_pipeline(axes, image, out):
        # Floats carry what is missing to the end, where the result is rounded.
        types = (
            image.dtype,
            image.dtype if dtype is None else np.dtype(dtype),
            (image if out is None else out).dtype,
        )
        wide = np.result_type(np.float32, *map(type_for_nans, types))
        key = ("convert", wide, scale, offset)
        return _by_pipeline(
            key,
            lambda: [call("convert", input(), wide, scale, offset)],
            {"in": image},
            out,
            axes,
            device,
            dtype,
        )
    ops, source = _ops(device, image, out), operand(image)
    if out is None:
        out = _zeros(
            image, source.shape, DTYPES[source.type] if dtype is None else result_type(dtype), source.alpha
        )
    write_to(out, lambda target: ops.convert(source, target, scale, offset))
    return out

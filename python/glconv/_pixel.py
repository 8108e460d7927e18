"""Operations on single pixels. A call may mix NumPy arrays and device arrays.

A mask has one channel of any type, and any non-zero value in it selects.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._device import DeviceArray, DeviceLike, Input, Output, device_for, operand, write_to, write_to_all
from ._types import DTYPES, Array, result_type

Target = TypeVar("Target", Array, DeviceArray)


def _ops(device: DeviceLike, *arrays: object) -> _core.PixelOps:
    return device_for(device, *arrays)._engine(_core.PixelOps, "estimate", "")


def _zeros(like: Input, shape: Sequence[int], dtype: DTypeLike, alpha: bool = False) -> Output:
    if isinstance(like, DeviceArray):
        return like.device.zeros(tuple(shape), dtype, alpha=alpha)
    return np.zeros(shape, dtype)


def merge(planes: Sequence[Input], *, out: Output | None = None, device: DeviceLike = None) -> Any:
    """Up to four planes of one type, as the channels of one image."""
    sources = [operand(plane) for plane in planes]
    if not sources:
        raise ValueError("there are no planes to merge")
    if out is None:
        out = _zeros(planes[0], [*[1, *sources[0].shape[:2]][-2:], len(sources)], DTYPES[sources[0].type])
    write_to(out, partial(_ops(device, *planes, out).merge, sources))
    return out


def split(image: Input, *, out: Sequence[Output] | None = None, device: DeviceLike = None) -> list[Any]:
    """Each of up to four channels as a plane."""
    source = operand(image)
    if out is None:
        channels = source.shape[2] if len(source.shape) == 3 else 1
        out = [_zeros(image, source.shape[:2], DTYPES[source.type]) for _ in range(channels)]
    planes = list(out)
    write_to_all(planes, partial(_ops(device, image, *planes).split, source))
    return planes


def fill(
    image: Target, value: float | Sequence[float], mask: Input | None = None, *, device: DeviceLike = None
) -> Target:
    """Sets pixels in place to one number, or to one for each channel, as OpenCV's setTo. Returns `image`."""
    ops, values = _ops(device, image, mask), np.ravel(value).astype(float).tolist()
    write_to(image, lambda target: ops.fill(target, values, None if mask is None else operand(mask)))
    return image


def copy(
    image: Input, mask: Input | None = None, *, out: Output | None = None, device: DeviceLike = None
) -> Any:
    """OpenCV's copyTo. Pixels that the mask does not select keep their value: zero in a new result."""
    ops, source = _ops(device, image, mask, out), operand(image)
    if out is None:
        out = _zeros(image, source.shape, DTYPES[source.type], source.alpha)
    write_to(out, lambda target: ops.copy(source, target, None if mask is None else operand(mask)))
    return out


def convert(
    image: Input,
    dtype: DTypeLike | None = None,
    scale: float = 1,
    offset: float = 0,
    *,
    out: Output | None = None,
    device: DeviceLike = None,
) -> Any:
    """scale * value + offset as `dtype`, or in `out`, as OpenCV's convertTo. No range scaling is implied.

    Integers round half to even and saturate, and NaN becomes 0.
    """
    if out is not None and dtype is not None:
        raise TypeError("give dtype or out, not both")
    ops, source = _ops(device, image, out), operand(image)
    if out is None:
        out = _zeros(
            image, source.shape, DTYPES[source.type] if dtype is None else result_type(dtype), source.alpha
        )
    write_to(out, lambda target: ops.convert(source, target, scale, offset))
    return out

"""Devices, the arrays that stay on them, and how either kind of array is handed to the core."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeGuard, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._core import Device as CoreDevice
from ._reports import DeviceInfo
from ._types import DTYPES, MATRIX_TYPES, PIXEL_TYPES, Array, as_array, is_addressable, readable, result_type

Engine = TypeVar("Engine")
Types = frozenset[np.dtype[Any]]
_ALL_TYPES = PIXEL_TYPES | MATRIX_TYPES


def devices() -> list[DeviceInfo]:
    """Every GL device that opens, then the CPU."""
    return [DeviceInfo(**fields) for fields in _core.list_devices()]


class Device:
    """Where work runs. Any thread may use it. One selector always gives the same device, with its plans.

    `selector` is "auto" (a hardware GPU or the CPU, whichever is faster for the job), "gpu", "gl" (software
    included), "software", "cpu", "platform:NAME", an index into `devices()`, or part of a renderer's name.
    """

    selector: str
    _core: CoreDevice
    _engines: dict[Hashable, Any]

    def __new__(cls, selector: str | int = "auto") -> Device:
        selector = str(selector)
        if known := _opened.get(selector):
            return known
        device = super().__new__(cls)
        device.selector, device._core, device._engines = selector, CoreDevice(selector), {}
        return _opened.setdefault(selector, device)

    @property
    def info(self) -> DeviceInfo:
        """For "auto", the hardware GPU if there is one, else the CPU."""
        return DeviceInfo(**self._core.info())

    def upload(self, array: ArrayLike, *, alpha: bool = False) -> DeviceArray:
        """A copy that stays on this device. With `alpha`, the last of two or four channels is alpha."""
        return DeviceArray(self, self._core.upload(host_operand(readable(array, _ALL_TYPES), alpha)))

    def zeros(
        self, shape: tuple[int, ...], dtype: DTypeLike = np.float32, *, alpha: bool = False
    ) -> DeviceArray:
        """A new array on this device."""
        return self.upload(np.zeros(shape, result_type(dtype, _ALL_TYPES)), alpha=alpha)

    def finish(self) -> None:
        """Waits for the work that was started. Only timing needs it: a download waits by itself."""
        self._core.finish()

    def _engine(self, make: Callable[..., Engine], effort: str, variant: str) -> Engine:
        """The object that keeps this device's plans for one kind of call."""
        key = (make, effort, variant)
        engine: Engine | None = self._engines.get(key)
        if engine is None:
            engine = self._engines[key] = make(self._core, _core.PlanOptions(effort, variant, None))
        return engine

    def __reduce__(self) -> tuple[Any, ...]:
        return Device, (self.selector,)

    def __repr__(self) -> str:
        return f"glconv.Device({self.selector!r})"


_opened: dict[str, Device] = {}
# A child must not be handed plans for its parent's GPU.
os.register_at_fork(after_in_child=_opened.clear)


DeviceLike = Device | str | int | None


def device_for(device: DeviceLike, *arrays: object) -> Device:
    """The device that was asked for, or else the one that holds an array, or else "auto"."""
    if device is not None:
        return device if isinstance(device, Device) else Device(device)
    for array in arrays:
        if isinstance(array, DeviceArray):
            return array.device
    return Device()


class DeviceArray:
    """Pixels that stay on a device between calls. `Device.upload` makes one, and so does any call on one.

    `array[10:20, 5:]` refers to some of the same pixels. `numpy.asarray(array)` downloads.
    """

    __slots__ = ("_operand", "device")

    def __init__(self, device: Device, operand: _core.Operand) -> None:
        self.device = device
        self._operand = operand

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._operand.shape)

    @property
    def ndim(self) -> int:
        return len(self._operand.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        real = DTYPES[self._operand.type]
        return np.promote_types(real, np.complex64) if self._operand.is_complex else real

    @property
    def alpha(self) -> bool:
        return self._operand.alpha

    def download(self, out: Array | None = None) -> Array:
        """The pixels in a new NumPy array, or in `out`, which has their shape and type."""
        out = np.empty(self.shape, self.dtype) if out is None else out
        write_to(out, self._operand.download, self.alpha, _ALL_TYPES)
        return out

    def upload(self, array: ArrayLike) -> None:
        """Replaces the pixels with those of an array of the same shape and type."""
        self._operand.upload(host_operand(readable(array, _ALL_TYPES), self.alpha))

    def __getitem__(self, where: slice | tuple[slice, slice]) -> DeviceArray:
        slices = where if isinstance(where, tuple) else (where,)
        if len(slices) > min(self.ndim, 2) or any(
            not isinstance(part, slice) or part.step not in (None, 1) for part in slices
        ):
            raise IndexError("a device array takes only slices of its rows and columns, with no step")
        spans = [range(length) for length in self.shape[:2]]
        spans[: len(slices)] = [span[part] for span, part in zip(spans, slices, strict=False)]
        rows, columns = spans if self.ndim > 1 else (range(1), *spans)
        return DeviceArray(
            self.device, self._operand.region(rows.start, columns.start, len(rows), len(columns))
        )

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a device array cannot become a NumPy array without a copy")
        return np.asarray(self.download(), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return _upload_again, (self.device, self.download(), self.alpha)

    def __repr__(self) -> str:
        return f"<glconv.DeviceArray {self.shape} {self.dtype} on {self.device.selector!r}>"


def _upload_again(device: Device, array: Array, alpha: bool) -> DeviceArray:
    return device.upload(array, alpha=alpha)


Input = ArrayLike | DeviceArray
Output = Array | DeviceArray


def host_operand(array: Array, alpha: bool = False) -> _core.Operand:
    if not 1 <= array.ndim <= (2 if array.dtype.kind == "c" else 3):
        raise ValueError(
            f"expected (columns), (rows, columns) or a real (rows, columns, channels), not {array.shape}"
        )
    return _core.Operand(array, alpha)


def is_usual(array: object, allowed: Types = PIXEL_TYPES) -> TypeGuard[Array]:
    """Whether the core can read and write it with no further check. Small calls notice the time saved."""
    return (
        type(array) is np.ndarray
        and allowed is PIXEL_TYPES
        and array.dtype in allowed
        and array.flags.carray
        and 0 < array.ndim <= 3
    )


def operand(array: Input, alpha: bool = False, allowed: Types = PIXEL_TYPES) -> _core.Operand:
    """An array of either kind, to be read."""
    if is_usual(array, allowed):
        return _core.Operand(array, alpha)
    if not isinstance(array, DeviceArray):
        return host_operand(readable(array, allowed), alpha)
    if array._operand.is_complex or allowed is not PIXEL_TYPES:
        result_type(array.dtype, allowed)
    if alpha and not array.alpha:
        raise ValueError("a device array has alpha only if it was uploaded with alpha=True")
    return array._operand


def kept(image: Input) -> Output:
    """For a pipeline to hold: a copy of a NumPy array, or the same device array."""
    return image if isinstance(image, DeviceArray) else as_array(image).copy()


def nbytes(image: _core.Operand) -> int:
    return math.prod(image.shape) * DTYPES[image.type].itemsize


def check_writable(out: object) -> Array:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"the output must be an array, not {type(out).__name__}")
    if not out.flags.writeable:
        raise ValueError("the output array is read-only")
    return as_array(out)


def write_to_all(
    outs: Sequence[Output],
    write: Callable[[list[_core.Operand]], object],
    alpha: bool = False,
    allowed: Types = PIXEL_TYPES,
) -> None:
    """Has `write` fill each of `outs`: directly, unless its byte order or alignment forbids."""
    targets, staged = [], []
    for out in outs:
        if isinstance(out, DeviceArray):
            targets.append(operand(out, False, allowed))
            continue
        array = check_writable(out)
        if not (array.dtype in allowed and is_addressable(array)):
            array = array.astype(result_type(array.dtype, allowed))
            staged.append((out, array))
        targets.append(host_operand(array, alpha))
    write(targets)
    for out, array in staged:
        out[...] = array


def write_to(
    out: Output, write: Callable[[_core.Operand], object], alpha: bool = False, allowed: Types = PIXEL_TYPES
) -> None:
    if is_usual(out, allowed):
        write(_core.Operand(out, alpha))
    else:
        write_to_all((out,), lambda targets: write(*targets), alpha, allowed)


def deliver(
    run: Callable[[_core.Operand | None], Any],
    device: Device,
    out: Output | None,
    alpha: bool = False,
    allowed: Types = PIXEL_TYPES,
) -> Output:
    """The result of `run`, in `out` or in a new array of the same kind as its input."""
    if out is not None:
        write_to(out, run, alpha, allowed)
        return out
    result: Array | _core.Operand = run(None)
    return DeviceArray(device, result) if isinstance(result, _core.Operand) else result

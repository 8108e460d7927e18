"""Devices, the arrays that stay on them, and how either kind of array is handed to the core."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, TypeGuard, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._axes import DIRECT, MOST_CHANNELS, Frame, arranged, checked_axes, frame_of, usual_axes
from ._core import Device as CoreDevice
from ._reports import DeviceCounters, DeviceInfo
from ._textures import Orientation, name_of, part_of, usual_orientation
from ._types import (
    DTYPES,
    MATRIX_TYPES,
    PIXEL_TYPES,
    Array,
    as_any_array,
    as_array,
    is_addressable,
    readable,
    result_type,
)
from ._volumes import Volumes, volumes_of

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
        return _opened.setdefault(selector, cls._around(CoreDevice(selector), selector))

    @classmethod
    def _around(cls, core: CoreDevice, selector: str) -> Device:
        device = super().__new__(cls)
        device.selector, device._core, device._engines = selector, core, {}
        return device

    @classmethod
    def adopt_current_context(cls) -> Device:
        """The OpenGL context that is current on this thread, such as that of a moderngl or pyglet window.

        It has to be current whenever the device is used. Its state is left as found.
        """
        core = CoreDevice.adopt_current_context()
        return _adopted.setdefault(core.identity, cls._around(core, _ADOPTED))

    def wrap_texture(
        self,
        texture: Any,
        orientation: Orientation | None = None,
        *,
        channels: int | None = None,
        alpha: bool = True,
    ) -> DeviceArray:
        """A texture of an adopted context as a float32 array, to read or to write, with no copy on the host.

        Its values are those that a shader sees, so normalised formats count from 0 to 1.

        Args:
            texture: GL's number for it, or a texture of moderngl or pyglet.
            orientation: Whether its row 0 is the picture's top, bottom or left column. By default "bottom_up"
                for pyglet's, and else "top_down". What GL has drawn is "bottom_up".
            channels: 1 for grey, 2 for grey and alpha, 3 for RGB. By default it has its own, and as an output
                takes any that fit.
            alpha: False makes its alpha a channel like the others.
        """
        orientation = orientation or usual_orientation(texture)
        whole = DeviceArray(
            self, self._core.wrap_texture(name_of(texture), orientation, channels or 0, alpha)
        )
        whole._owner = texture
        part = part_of(texture, orientation)
        return whole if part is None else whole[part]

    @property
    def counters(self) -> DeviceCounters:
        return DeviceCounters(*self._core.counters())

    @property
    def info(self) -> DeviceInfo:
        """For "auto", the hardware GPU if there is one, else the CPU."""
        return DeviceInfo(**self._core.info())

    def upload(self, array: ArrayLike, *, alpha: bool = False, axes: str | None = None) -> DeviceArray:
        """A copy that stays on this device. With `alpha`, the last of two or four channels is alpha.

        It remembers its `axes`, as do the results of calls on it.
        """
        values = readable(array, _ALL_TYPES)
        # A call may yet take an array without names the other way, at the cost of a copy.
        names = checked_axes(values.shape, axes, values.ndim == 3 and values.shape[2] > MOST_CHANNELS)
        outer, operands = volumes_of(values, names, frame_of(names), alpha)
        there = list(map(self._core.upload, operands))
        return DeviceArray(self, there[0], None if axes is None else _Named(names, Volumes(outer, there)))

    def zeros(
        self,
        shape: tuple[int, ...],
        dtype: DTypeLike = np.float32,
        *,
        alpha: bool = False,
        axes: str | None = None,
    ) -> DeviceArray:
        """A new array on this device."""
        return self.upload(np.zeros(shape, result_type(dtype, _ALL_TYPES)), alpha=alpha, axes=axes)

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
        if self.selector == _ADOPTED:
            raise TypeError(
                "an adopted context cannot be pickled; use pipeline.on('auto'), or download the array"
            )
        return Device, (self.selector,)

    def __repr__(self) -> str:
        return f"glconv.Device({self.selector!r})"


_ADOPTED = "an adopted context"
_adopted: WeakValueDictionary[int, Device] = WeakValueDictionary()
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


class _Named(NamedTuple):
    axes: str
    volumes: Volumes


class DeviceArray:
    """Pixels that stay on a device between calls. `Device.upload` makes one, and so does any call on one.

    `array[10:20, 5:]` refers to some of the same pixels. `numpy.asarray(array)` downloads.
    """

    __slots__ = ("_named", "_operand", "_owner", "_whole", "device")

    def __init__(self, device: Device, operand: _core.Operand, named: _Named | None = None) -> None:
        self.device = device
        # Its first volume, and that of the array that it is a slice of.
        self._operand = self._whole = operand
        self._named = named
        # A toolkit may delete a texture that nobody refers to.
        self._owner: object = None

    @property
    def axes(self) -> str | None:
        """None unless they have been named."""
        return self._named.axes if self._named else None

    @property
    def shape(self) -> tuple[int, ...]:
        if self._named is None:
            return tuple(self._operand.shape)
        axes, volumes = self._named
        frame = frame_of(axes)
        lengths = dict(
            zip(frame.outer + frame.inner(axes), (*volumes.outer, *self._operand.shape), strict=True)
        )
        return tuple(lengths[axis] for axis in axes)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        real = DTYPES[self._operand.type]
        return np.promote_types(real, np.complex64) if self._operand.is_complex else real

    @property
    def alpha(self) -> bool:
        return self._operand.alpha

    def _checked_alpha(self, is_expected: bool) -> bool:
        if is_expected and not self.alpha:
            raise ValueError("a device array has alpha only if it was uploaded with alpha=True")
        return self.alpha

    def _stored(self) -> _Named:
        return self._named or _Named(self._operand.axes, Volumes((), [self._operand]))

    def _volumes_as(self, axes: str, frame: Frame) -> Volumes | None:
        """None if it is not stored as that call needs."""
        stored, volumes = self._stored()
        if self._named is None:
            return volumes if stored.replace("z", frame.planes) == axes else None
        own = frame_of(stored)
        fits = stored == axes and own.inner(axes) == frame.inner(axes) and frame.outer.endswith(own.outer)
        return volumes if fits else None

    def _transfer(self, copy: Callable[[_core.Operand, _core.Operand], None], array: Array) -> None:
        if array.shape != self.shape:
            raise _core.InvalidArgument(f"the device array's shape is {self.shape}, not {array.shape}")
        axes, there = self._stored()
        here = volumes_of(array, axes, frame_of(axes), self.alpha)
        for pair in zip(there.operands, here.operands, strict=True):
            copy(*pair)

    def download(self, out: Array | None = None) -> Array:
        """The pixels in a new NumPy array, or in `out`, which has their shape and type."""
        out = np.empty(self.shape, self.dtype) if out is None else out
        if self._named is None:
            write_to(out, self._operand.download, self.alpha, _ALL_TYPES, self._operand.is_volume)
        else:
            with writable(out, _ALL_TYPES) as array:
                self._transfer(_core.Operand.download, array)
        return out

    def upload(self, array: ArrayLike) -> None:
        """Replaces the pixels with those of an array of the same shape and type."""
        values = readable(array, _ALL_TYPES)
        if self._named is None:
            self._operand.upload(host_operand(values, self.alpha, self._operand.is_volume))
        else:
            self._transfer(_core.Operand.upload, values)

    def __getitem__(self, where: slice | tuple[slice, ...]) -> DeviceArray:
        slices = where if isinstance(where, tuple) else (where,)
        axes, volumes = self._stored()
        if len(slices) > len(axes) or any(
            not isinstance(part, slice) or part.step not in (None, 1) or (axis == "c" and part != slice(None))
            for axis, part in zip(axes, slices, strict=False)
        ):
            raise IndexError("a device array takes only slices, with no step and with all channels")
        frame, parts = frame_of(axes), dict(zip(axes, slices, strict=False))
        lengths = dict(zip(axes, self.shape, strict=True))
        spans = [range(lengths.get(axis, 1))[parts.get(axis, slice(None))] for axis in frame.planes + "yx"]
        region = [*(span.start for span in spans), *map(len, spans)]
        places = volumes.places()[tuple(parts.get(axis, slice(None)) for axis in frame.outer)]
        if places.size == 0:
            raise _core.InvalidArgument("the slice is empty")
        operands = [volumes.operands[place].region(region) for place in places.flat]
        part = DeviceArray(
            self.device, operands[0], self._named and _Named(axes, Volumes(places.shape, operands))
        )
        part._whole, part._owner = self._whole, self._owner
        return part

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a device array cannot become a NumPy array without a copy")
        return np.asarray(self.download(), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return _upload_again, (self.device, self.download(), self.alpha, self.axes)

    def __repr__(self) -> str:
        return f"<glconv.DeviceArray {self.shape} {self.dtype} on {self.device.selector!r}>"


def _upload_again(device: Device, array: Array, alpha: bool, axes: str | None = None) -> DeviceArray:
    return device.upload(array, alpha=alpha, axes=axes)


def new_device_array(device: Device, axes: str, outer: tuple[int, ...], like: _core.Operand) -> DeviceArray:
    """With a volume `like` that at each place along the outer axes."""
    operands = [device._core.create(like) for _ in range(math.prod(outer))]
    return DeviceArray(device, operands[0], _Named(axes, Volumes(outer, operands)))


Input = ArrayLike | DeviceArray
Output = Array | DeviceArray


def loaded(image: Input) -> Output:
    """An array of either kind. One with a mask keeps it."""
    return image if type(image) is np.ndarray or isinstance(image, DeviceArray) else as_any_array(image)


def named_axes(image: object, axes: str | None) -> str | None:
    """Those that were given, or that a device array remembers."""
    if not isinstance(image, DeviceArray) or image.axes is None:
        return axes
    if axes is not None and checked_axes(image.shape, axes) != image.axes:
        raise _core.InvalidArgument(f"the device array's axes are {image.axes}, not {axes}")
    return image.axes


def is_plain(array: object) -> bool:
    """Whether it has no mask and, on a device, is one image."""
    if isinstance(array, DeviceArray):
        return array._named is None and not array._operand.is_volume
    return not isinstance(array, np.ma.MaskedArray)


def direct_axes(image: Output, axes: object, is_3d: bool) -> str | None:
    """Its axes, if the library can take the array in one piece as it is. Small calls depend on this."""
    if type(image) is not np.ndarray:
        is_one_image = axes is None and not is_3d and isinstance(image, DeviceArray) and is_plain(image)
        return image._operand.axes if is_one_image else None  # type: ignore[union-attr]
    if axes is None:
        if image.ndim == 2 and not is_3d:
            return "yx"
        axes = usual_axes(image.shape, is_3d)
    elif not isinstance(axes, str) or axes not in DIRECT or len(axes) != image.ndim:
        return None
    return None if is_3d and axes and axes[0] != "z" else axes


def host_operand(array: Array, alpha: bool = False, is_volume: bool = False) -> _core.Operand:
    if not 1 <= array.ndim <= (2 if array.dtype.kind == "c" else 3 + is_volume):
        raise ValueError(
            f"expected (columns), (rows, columns) or a real (rows, columns, channels), not {array.shape}"
        )
    return _core.Operand(array, alpha, is_volume)


def is_usual(array: object, allowed: Types = PIXEL_TYPES) -> TypeGuard[Array]:
    """Whether the core can read and write it with no further check. Small calls notice the time saved."""
    return (
        type(array) is np.ndarray
        and allowed is PIXEL_TYPES
        and array.dtype in allowed
        and array.flags.carray
        and 0 < array.ndim <= 3
    )


def operand(
    array: Input, alpha: bool = False, allowed: Types = PIXEL_TYPES, is_volume: bool = False
) -> _core.Operand:
    """An array of either kind, to be read."""
    if is_usual(array, allowed):
        return _core.Operand(array, alpha, is_volume)
    if not isinstance(array, DeviceArray):
        return host_operand(readable(array, allowed), alpha, is_volume)
    if array._operand.is_complex or allowed is not PIXEL_TYPES:
        result_type(array.dtype, allowed)
    if array._named and array.axes not in DIRECT:
        raise _core.InvalidArgument(f"this takes a device array in the order zyxc, not {array.axes}")
    if alpha:
        array._checked_alpha(True)
    return array._operand


def kept(image: Input, axes: str | None = None) -> Output:
    """For a pipeline to hold: the same device array, or a copy that is x, yx, yxc or zyxc."""
    array = image if isinstance(image, DeviceArray) else as_array(image)
    names = checked_axes(array.shape, named_axes(array, axes))
    if not set(names) <= set("zyxc"):
        raise _core.InvalidArgument(
            f"a pipeline holds one image or volume, not {names}; give it in each call"
        )
    if isinstance(array, DeviceArray):
        if names != array._stored().axes or names not in DIRECT:
            raise _core.InvalidArgument(
                f"to be held, a device array is uploaded with axes={frame_of(names).inner(names)!r}"
            )
        return array
    copy: Array = arranged(array, names, "zyxc" if "z" in names else frame_of(names).inner(names)).copy()
    return copy


def kept_axes(image: Output) -> str:
    """Of what `kept` gives, or what a pickle holds of it."""
    return (
        image._stored().axes if isinstance(image, DeviceArray) else ("x", "yx", "yxc", "zyxc")[image.ndim - 1]
    )


def kept_operand(image: Output) -> _core.Operand:
    return operand(image, is_volume=image.ndim == 4)


def nbytes(image: _core.Operand) -> int:
    return math.prod(image.shape) * DTYPES[image.type].itemsize


def check_writable(out: object) -> Array:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"the output must be an array, not {type(out).__name__}")
    if not out.flags.writeable:
        raise ValueError("the output array is read-only")
    return as_array(out)


@contextmanager
def writable(out: Output, allowed: Types = PIXEL_TYPES) -> Iterator[Array]:
    """A NumPy array whose values end up in `out`: itself, if the core can write it as it is."""
    if isinstance(out, DeviceArray):
        staged = np.empty(out.shape, out.dtype)
        yield staged
        out.upload(staged)
    elif (array := check_writable(out)).dtype in allowed and is_addressable(array):
        yield array
    else:
        staged = array.astype(result_type(array.dtype, allowed))
        yield staged
        array[...] = staged


def write_to_all(
    outs: Sequence[Output],
    write: Callable[[list[_core.Operand]], object],
    alpha: bool = False,
    allowed: Types = PIXEL_TYPES,
    is_volume: bool = False,
) -> None:
    """Has `write` fill each of `outs`."""
    with ExitStack() as stack:

        def target(out: Output) -> _core.Operand:
            if isinstance(out, DeviceArray):
                return operand(out, False, allowed)
            return host_operand(stack.enter_context(writable(out, allowed)), alpha, is_volume)

        write(list(map(target, outs)))


def write_to(
    out: Output,
    write: Callable[[_core.Operand], object],
    alpha: bool = False,
    allowed: Types = PIXEL_TYPES,
    is_volume: bool = False,
) -> None:
    if is_usual(out, allowed):
        write(_core.Operand(out, alpha, is_volume))
    elif isinstance(out, DeviceArray):
        write(operand(out, False, allowed))
    elif type(out) is np.ndarray and out.flags.writeable and out.dtype in allowed and is_addressable(out):
        write(host_operand(out, alpha, is_volume))
    else:
        write_to_all((out,), lambda targets: write(*targets), alpha, allowed, is_volume)


def deliver(
    run: Callable[[_core.Operand | None], Any],
    device: Device,
    out: Output | None,
    alpha: bool = False,
    allowed: Types = PIXEL_TYPES,
    is_volume: bool = False,
) -> Output:
    """The result of `run`, in `out` or in a new array of the same kind as its input."""
    if out is not None:
        write_to(out, run, alpha, allowed, is_volume)
        return out
    result: Array | _core.Operand = run(None)
    return DeviceArray(device, result) if isinstance(result, _core.Operand) else result

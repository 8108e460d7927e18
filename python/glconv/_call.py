"""A pipeline's call on arrays with any axes, or with masks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.ma import MaskedArray
from numpy.typing import DTypeLike

from . import _core
from ._axes import DIRECT, Frame, axes_under, frame_of, further_axes, result_axes, usual_axes
from ._device import DeviceArray, Output, check_writable, named_axes, new_device_array, writable
from ._masks import has_mask, type_for_nans, with_mask, with_nans
from ._types import DTYPES, Array, readable, stored_type
from ._volumes import Volumes, volumes_of

if TYPE_CHECKING:
    from ._pipeline import Pipeline

Values = list[tuple[str, float]]
# Those of the first input, or of some inputs by name.
AxesLike = str | Mapping[str, str] | None


def layout_only(shape: Sequence[int], dtype: DTypeLike) -> Array:
    """An array for questions about layouts, which takes no memory."""
    stored = stored_type(np.dtype(dtype))
    return np.ndarray(tuple(shape), stored, bytes(8), strides=(0,) * len(shape))


class Layout(NamedTuple):
    """An array without its pixels."""

    axes: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    alpha: bool = False

    def lengths(self, axes: str) -> tuple[int, ...]:
        """1 along an axis that it lacks."""
        return tuple(self.shape[self.axes.index(axis)] if axis in self.axes else 1 for axis in axes)

    def one_volume(self, frame: Frame) -> _core.Operand:
        inner = frame.inner(self.axes)
        return _core.Operand(
            layout_only(self.lengths(inner), self.dtype), self.alpha, inner[0] == frame.planes
        )


def _axes_of_inputs(pipeline: Pipeline, images: Sequence[Any], axes: AxesLike, is_3d: bool) -> list[str]:
    by_name = axes if isinstance(axes, Mapping) else {"in": axes}
    inputs = pipeline.inputs
    if unknown := by_name.keys() - inputs:
        raise _core.InvalidArgument(f"axes names {min(unknown)!r}, but the inputs are {', '.join(inputs)}")
    given = [named_axes(image, by_name.get(name)) for name, image in zip(inputs, images, strict=True)]
    first, shape = given[0], tuple(images[0].shape)
    is_ambiguous = first is None and len(shape) == 3 and not usual_axes(shape, is_3d)
    if is_ambiguous and (reach := pipeline.reach) and not any(reach):
        # Where no step reads a neighbour, the last axis holds channels as it always could.
        first = images[0]._operand.axes if isinstance(images[0], DeviceArray) else "yxc"
    first = axes_under(shape, first, is_3d)
    pairs = zip(images[1:], given[1:], strict=True)
    return [first, *(further_axes(tuple(image.shape), own, first, is_3d) for image, own in pairs)]


class Call:
    """The layouts of a call's inputs and results. Of `images`, only the shapes and types are read."""

    def __init__(
        self, pipeline: Pipeline, images: Sequence[Any], values: Values, alpha: bool, axes: AxesLike
    ) -> None:
        self.has_masks = any(map(has_mask, images))
        self.is_3d = pipeline._is_3d(values)
        self.inputs: list[Layout] = []
        for image, names in zip(images, _axes_of_inputs(pipeline, images, axes, self.is_3d), strict=True):
            self.inputs.append(self._input(image, names, alpha))
        first = self.inputs[0]
        self.frame = frame_of(first.axes)
        self.outer = first.lengths(self.frame.outer)
        for other in self.inputs[1:]:
            if any(
                own not in (1, n) for own, n in zip(other.lengths(self.frame.outer), self.outer, strict=True)
            ):
                raise _core.InvalidArgument(
                    f"an input of {other.shape} does not go with the first, of {first.shape}"
                )
        volumes = [layout.one_volume(self.frame) for layout in self.inputs]
        self.results = [
            self._result(*one) for one in pipeline._core.result_layouts(volumes, values, self.has_masks)
        ]

    def _input(self, image: Any, axes: str, alpha: bool) -> Layout:
        """`alpha` goes for the first image, and for the NumPy arrays that have as many channels."""
        layout = Layout(axes, tuple(image.shape), np.dtype(image.dtype))
        if isinstance(image, DeviceArray):
            return layout._replace(alpha=image._checked_alpha(alpha and not self.inputs))
        if not alpha or (self.inputs and layout.lengths("c") != self.inputs[0].lengths("c")):
            return layout
        return layout._replace(alpha=True)

    def _result(self, own: str, lengths: Sequence[int], type: str, alpha: bool) -> Layout:
        axes = result_axes(self.inputs[0].axes, own)
        order = self.frame.outer + own.replace("z", self.frame.planes)
        shape = Layout(order, (*self.outer, *lengths), DTYPES[type]).lengths(axes)
        return Layout(axes, shape, DTYPES[type], alpha)


def _new_array(first: Any, first_axes: str, layout: Layout, dtype: np.dtype[Any]) -> Array:
    """With its axes in another order than the library's, it lies in memory as the input does."""
    if isinstance(first, np.ndarray) and layout.axes == first_axes and first_axes not in DIRECT:
        return np.empty_like(first, dtype, subok=False, shape=layout.shape)
    return np.empty(layout.shape, dtype)


def _check_outs(outs: Sequence[Any], call: Call, hides_pixels: bool) -> None:
    if len(outs) != len(call.results):
        raise _core.InvalidArgument(
            f"the pipeline has {len(call.results)} outputs, but this call takes {len(outs)}"
        )
    for out, layout in zip(outs, call.results, strict=True):
        if not isinstance(out, DeviceArray):
            check_writable(np.ma.getdata(out) if has_mask(out) else out)
        if out.shape != layout.shape:
            raise _core.InvalidArgument(
                f"the result's shape is {layout.shape}, but the output's is {out.shape}"
            )
        if hides_pixels and out.dtype.kind != "f" and not has_mask(out):
            raise TypeError("an output of integers would lose the mask; pass a masked array, or floats")


def _apart_from(outs: Sequence[Output], image: Output) -> Output:
    """Volumes are done in turn, so an output must not hold a later one of an input."""
    for out in outs:
        if out is image:
            continue
        if isinstance(image, DeviceArray):
            if isinstance(out, DeviceArray) and out._whole is image._whole:
                return image.device.upload(image.download(), alpha=image.alpha, axes=image.axes)
        elif isinstance(out, np.ndarray) and np.may_share_memory(out, image):
            return image.copy("K")
    return image


def _sources(image: Output, layout: Layout, frame: Frame) -> Volumes:
    if isinstance(image, DeviceArray):
        return image._volumes_as(layout.axes, frame) or volumes_of(
            image.download(), layout.axes, frame, layout.alpha
        )
    return volumes_of(readable(image), layout.axes, frame, layout.alpha)


def _targets(out: Output, axes: str, frame: Frame, stack: ExitStack) -> Volumes:
    if isinstance(out, DeviceArray) and (there := out._volumes_as(axes, frame)):
        return there
    return volumes_of(stack.enter_context(writable(out)), axes, frame)


def _report_share(progress: Callable[[float], object], before: int, count: int, done: float) -> None:
    progress((before + done) / count)


def run(
    pipeline: Pipeline,
    images: Sequence[Output],
    values: Values,
    outs: Sequence[Output] | None,
    alpha: bool,
    axes: AxesLike,
    progress: Callable[[float], object] | None = None,
) -> list[Any]:
    """The results: `outs`, or new arrays where the first image is."""
    call, first = Call(pipeline, images, values, alpha, axes), images[0]
    hides_pixels = call.has_masks and any(np.ma.is_masked(image) for image in images if has_mask(image))
    if hides_pixels:
        pipeline._description.check_keeps_masks()
    if hides_pixels and isinstance(first, DeviceArray):
        raise TypeError("results on a device cannot hold a mask; pass array.filled(numpy.nan)")
    if outs is not None:
        _check_outs(outs, call, hides_pixels)

    # A result that gets a mask is made as floats first, where NaN marks what is missing.
    masked_types: dict[int, np.dtype[Any]] = {}
    made: list[Any] = []
    for place, layout in enumerate(call.results):
        out = None if outs is None else outs[place]
        if out is None and isinstance(first, DeviceArray) and "x" in layout.axes:
            out = new_device_array(pipeline.device, layout.axes, call.outer, layout.one_volume(call.frame))
        elif has_mask(out) or (out is None and call.has_masks):
            masked_types[place] = layout.dtype if out is None else out.dtype
            out = _new_array(first, call.inputs[0].axes, layout, type_for_nans(masked_types[place]))
        made.append(_new_array(first, call.inputs[0].axes, layout, layout.dtype) if out is None else out)

    images = [with_nans(image) if isinstance(image, MaskedArray) else image for image in images]
    if outs is not None and call.outer:
        images = [_apart_from(made, image) for image in images]
    _fill(pipeline, call, images, values, made, progress)

    for place, dtype in masked_types.items():
        made[place] = with_mask(made[place], dtype)
        if outs is not None:
            outs[place][...] = made[place]  # type: ignore[index]
        elif isinstance(first, MaskedArray) and first.dtype == dtype:
            made[place].fill_value = first.fill_value
    return [one if one.ndim else one[()] for one in made] if outs is None else list(outs)


def _fill(
    pipeline: Pipeline,
    call: Call,
    images: Sequence[Output],
    values: Values,
    outs: Sequence[Output],
    progress: Callable[[float], object] | None,
) -> None:
    with ExitStack() as stack:
        inputs, outputs = zip(images, call.inputs, strict=True), zip(outs, call.results, strict=True)
        sources = [_sources(image, layout, call.frame).stretched(call.outer) for image, layout in inputs]
        targets = [_targets(out, layout.axes, call.frame, stack).operands for out, layout in outputs]
        count = len(sources[0])
        depth = max(layout.lengths(call.frame.planes)[0] for layout in (*call.inputs, *call.results))
        for place in range(count):
            watcher = progress and partial(_report_share, progress, place, count)
            reads, writes = ([operands[place] for operands in side] for side in (sources, targets))
            pipeline._core.run_into(reads, values, writes, call.has_masks, watcher, place * depth)

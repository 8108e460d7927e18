"""Steps that are built once and applied to many images."""

from __future__ import annotations

import copy
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _call, _core
from ._blame import names_arguments
from ._call import AxesLike, Call, Values, layout_only
from ._description import Description, Step
from ._device import (
    DeviceArray,
    DeviceLike,
    Input,
    Output,
    device_for,
    direct_axes,
    is_plain,
    is_usual,
    kept,
    kept_operand,
    loaded,
    operand,
    write_to_all,
)
from ._kernel import KernelLike
from ._live import Gaze, LiveKernel, Shader
from ._node import Node, call, input
from ._options import Border, ConvOptions, Missing
from ._reports import RunReport, StepReport
from ._results import results
from ._types import PIXEL_TYPES, Effort, type_name
from ._units import PixelSizeLike, core_pixel_size


class Reach(NamedTuple):
    """How far in its plane an output pixel depends on the input. With `wraps`, edges depend on each other."""

    above: int
    below: int
    left: int
    right: int
    wraps: bool


class Settings(TypedDict, total=False):
    """The keyword arguments of `Pipeline`."""

    dtype: DTypeLike | None
    intermediate_dtype: DTypeLike | None
    missing: Missing
    pixel_size: PixelSizeLike
    linear_light: bool
    count_clipped: bool
    verify: bool
    effort: Effort
    variant: str
    seconds: float | None


def _direct_operands(images: Sequence[Output], alpha: bool) -> list[_core.Operand] | None:
    """For several plain images. `alpha` goes for the first, and for NumPy arrays with as many channels."""
    if not all(direct_axes(image, None, False) for image in images):
        return None
    first, *others = images

    def has_alpha(image: Output) -> bool:
        return alpha and not isinstance(image, DeviceArray) and image.shape[2:] == first.shape[2:]

    return [operand(first, alpha), *(operand(image, has_alpha(image)) for image in others)]


def _as_list(out: Output | Sequence[Output]) -> list[Any]:
    return list(out) if isinstance(out, tuple | list) else [out]


def _number(name: str, value: Any) -> float:
    if isinstance(value, str) or np.ndim(value):
        raise TypeError(f"the parameter {name} takes one number, not a {type(value).__name__}")
    return float(value)


def _held(image: Input | Node) -> Node:
    return image if isinstance(image, Node) else Node(image)


class Pipeline:
    """Steps that run in the order added, on images of any size and type, with no rounding between them.

    A step is a formula, a node, or one of the methods below. Each method that adds a step changes the
    pipeline and returns it. Threads may share a pipeline, and take turns; `on` makes an independent copy. It
    pickles as its steps and its device's selector.

    Args:
        device: A `Device` or its selector. By default "auto".
        dtype: The type of new results. By default the input's, or float32 if the steps can leave its range.
        intermediate_dtype: The type between steps. By default float32, or float64 after int32 and float64
            and for a float64 result.
        missing: What NaN does in the steps that do not say, as for `convolve`.
        pixel_size: Turns lengths with a unit into pixels, as for `convolve`.
        linear_light: Decode sRGB before the first step and encode it after the last.
        count_clipped: Count, in `last_run`, the values that did not fit an integer result.
        verify: Compare every step with the CPU reference, and raise where it is off.
        effort, variant, seconds: How variants are chosen, as for `tune`.
    """

    @names_arguments
    def __init__(
        self,
        device: DeviceLike = None,
        *,
        dtype: DTypeLike | None = None,
        intermediate_dtype: DTypeLike | None = None,
        missing: Missing = "auto",
        pixel_size: PixelSizeLike = None,
        linear_light: bool = False,
        count_clipped: bool = False,
        verify: bool = False,
        effort: Effort = "estimate",
        variant: str = "",
        seconds: float | None = None,
    ) -> None:
        types = {"dtype": dtype, "intermediate_dtype": intermediate_dtype}
        data = {"missing": missing, "pixel_size": copy.copy(pixel_size)}
        switches = {"linear_light": linear_light, "count_clipped": count_clipped, "verify": verify}
        choice = {"effort": effort, "variant": variant, "seconds": seconds}
        self._description = Description({**types, **data, **switches, **choice})
        self.device = device_for(device)
        self._core = _core.Pipeline(self.device._core, _core.PlanOptions(effort, variant, seconds))
        self._core.configure(
            type_name(dtype),
            type_name(intermediate_dtype),
            missing,
            core_pixel_size(pixel_size),
            *map(bool, switches.values()),
        )

    @classmethod
    def parse(cls, text: str, device: DeviceLike = None, **settings: Unpack[Settings]) -> Self:
        """A pipeline whose one step is this formula. An error in it gives the line and the column."""
        return cls(device, **settings).then(text)

    def then(self, step: str | Node | Mapping[str, Node] | None = None, /, **outputs: Node) -> Self:
        """Adds a formula, a node, or several nodes by name. Their `in` is the result of the step before.

        Only the last step may have several outputs.
        """
        added: Step
        if isinstance(step, str) and not outputs:
            added = step
        elif isinstance(step, Node) and not outputs:
            added = {"out": step}
        elif step is None or isinstance(step, Mapping):
            added = {**(step or {}), **outputs}
        else:
            raise TypeError("a step is a formula, a node, or several nodes by name")
        self._core.then(_core_step(added))
        self._description = replace(self._description, steps=(*self._description.steps, added))
        held = self._description.held
        return self._hold(held) if held else self

    def bind(self, /, *, axes: str | None = None, **images: Input) -> Self:
        """Holds these images as the named inputs, which calls then leave out. Volumes need their `axes`."""
        for name, image in images.items():
            self._hold_one(name, kept(image, axes))
        return self

    def _hold_one(self, name: str, image: Output) -> None:
        self._core.bind(name, kept_operand(image))
        self._description = replace(self._description, held={**self._description.held, name: image})

    def _hold(self, held: Mapping[str, Output]) -> Self:
        """Those of the images that are inputs."""
        for name in held.keys() & self.inputs:
            self._hold_one(name, held[name])
        return self

    def set(self, /, **values: float) -> Self:
        """Changes parameters for all later calls. If one value is refused, none is set."""
        numbers = {name: _number(name, value) for name, value in values.items()}
        self._core.set(list(numbers.items()))
        return self

    @names_arguments
    def convolve(self, kernel: KernelLike | LiveKernel, **options: Unpack[ConvOptions]) -> Self:
        """Adds a convolution, with the options of `glconv.convolve`. The border applies anew at each step."""
        return self.then(call("convolve", input(), kernel, **options))

    @names_arguments
    def correlate(self, kernel: KernelLike | LiveKernel, **options: Unpack[ConvOptions]) -> Self:
        """As `convolve`, with the kernel turned by 180 degrees."""
        options["correlate"] = True
        return self.convolve(kernel, **options)

    @names_arguments
    def convert(self, dtype: DTypeLike, scale: float = 1, offset: float = 0) -> Self:
        """Adds scale * value + offset, rounded and saturated to `dtype`."""
        return self.then(call("convert", input(), np.dtype(dtype), scale, offset))

    @names_arguments
    def fill(self, value: float | Sequence[float], mask: Input | Node) -> Self:
        """Adds a step that sets the pixels where `mask` is not zero."""
        return self.then(call("fill", input(), _held(mask), np.ravel(value)))

    @names_arguments
    def copy(self, source: Input | Node, mask: Input | Node) -> Self:
        """Adds a step that takes the pixels where `mask` is not zero from `source`."""
        return self.then(call("copy", input(), _held(mask), _held(source)))

    @names_arguments
    def gaze_blur(self, gaze: Gaze) -> Self:
        """Adds a blur that widens with the distance from the gaze."""
        return self.then(call("gaze_blur", input(), gaze))

    @names_arguments
    def map_blur(self, sigmas: Input | Node, scale: float = 1) -> Self:
        """Adds a blur whose sigma at each pixel is `scale` times that pixel of `sigmas`."""
        return self.then(call("map_blur", input(), _held(sigmas), scale))

    def shader(
        self,
        shader: Shader,
        second: Input | Node | None = None,
        border: Border = "replicate",
        **images: Input | Node,
    ) -> Self:
        """Adds your own shader, which reads each further image by a function of that name.

        It needs GL, and is not validated.
        """
        images = images if second is None else {"second": second, **images}
        more, names = map(_held, images.values()), ", ".join(images) or None
        return self.then(call("shader", input(), *more, code=shader, names=names, border=border))

    def __call__(
        self,
        /,
        image: Input,
        out: Output | Sequence[Output] | None = None,
        *,
        axes: AxesLike = None,
        alpha: bool = False,
        named: Mapping[str, Any] | None = None,
        **given: Any,
    ) -> Any:
        """Runs the steps. Further inputs, and parameters' values for this call alone, go by keyword.

        Several results come as a named tuple. New ones are where `image` is, but a statistic is a NumPy
        scalar, or an array with a value for each plane and channel.

        Args:
            out: Receives the result; a tuple for several. Each may be of any type, and may be an input.
            axes: As for `convolve`. A further input with fewer axes lacks those such as t, then c, then z.
                For any other, give a dict by the inputs' names, in which the first is "in".
            alpha: As for `convolve`. It also goes for further inputs with as many channels.
            named: More keywords, for inputs and parameters that are called image, out, axes, alpha or named.
        """
        values: Values = []
        images, sources = [image if type(image) is np.ndarray else loaded(image)], None
        if given or named:
            images, values = self._sorted(images[0], named, given)
            images = list(map(loaded, images))
        is_3d = self._is_3d()
        if len(images) > 1:
            sources = _direct_operands(images, alpha) if axes is None and not is_3d else None
        elif direct := direct_axes(images[0], axes, is_3d):
            sources = [operand(images[0], alpha, PIXEL_TYPES, direct[0] == "z")]
        if sources is None:
            return self._run(images, values, out, alpha, axes)
        if out is None:
            made = self._core.run(self.device._core, sources, values)
            if isinstance(image, DeviceArray):
                made = [DeviceArray(self.device, m) if isinstance(m, _core.Operand) else m for m in made]
        elif is_usual(out) and out.ndim == images[0].ndim > 1:
            self._core.run_into(
                sources, values, [_core.Operand(out, False, sources[0].is_volume)], False, None
            )
            return out
        elif sources[0].is_volume or not all(map(is_plain, made := _as_list(out))):
            return self._run(images, values, out, alpha, axes)
        else:
            write_to_all(
                self._targets(made),
                lambda targets: self._core.run_into(sources, values, targets, False, None),
            )
        return made[0] if len(made) == 1 else results(self.outputs, made)

    def _run(
        self,
        images: Sequence[Output],
        values: Values,
        out: Output | Sequence[Output] | None,
        alpha: bool,
        axes: AxesLike,
        progress: Callable[[float], object] | None = None,
    ) -> Any:
        """Takes any arrays, where `__call__` saves time on plain ones."""
        if len(images) == 1 and len(inputs := self.inputs) > 1:
            raise _core.InvalidArgument(f"the call lacks the input {inputs[1]!r}")
        outs = None if out is None else _as_list(out)
        return results(self.outputs, _call.run(self, images, values, outs, alpha, axes, progress))

    def prepare(
        self,
        /,
        like: tuple[int, ...] | Input,
        dtype: DTypeLike = np.float32,
        *,
        out: Output | Sequence[Output] | None = None,
        axes: str | None = None,
        alpha: bool = False,
        **further: Input,
    ) -> Self:
        """Does all the compiling, validating and allocating now, so that no later call stalls.

        Parameters that are arguments of filters need both bounds, and are tried across them.

        Args:
            like: The shape of later inputs, which have this `dtype`; or one of them.
            out: With an input, its output, which is overwritten. That also covers outputs of another type,
                and what a driver compiles for a texture's format. Further inputs then go by keyword.
            axes, alpha: As for a call.
        """
        if out is not None:
            images = list(map(loaded, self._sorted(like, None, further)[0]))
            is_volume = (direct_axes(images[0], axes, self._is_3d()) or "y")[0] == "z"
            sources = [
                operand(image, alpha and image is images[0], PIXEL_TYPES, is_volume) for image in images
            ]
            write_to_all(
                self._targets(_as_list(out)),
                lambda targets: self._core.prepare_on(sources, targets),
                is_volume=is_volume,
            )
            return self
        if further:
            raise _core.InvalidArgument("further inputs need an input and `out`, not a shape")
        image = layout_only(like, dtype) if isinstance(like, tuple) else loaded(like)
        call = Call(self, [image] * len(self.inputs), [], alpha, axes)
        self._core.prepare_for(call.inputs[0].one_volume(call.frame))
        return self

    def _is_3d(self, values: Sequence[tuple[str, float]] = ()) -> bool:
        return self._description.has_3d_kernel or self._core.spans_planes(values)

    def _sorted(
        self, image: Any, named: Mapping[str, Any] | None, given: dict[str, Any]
    ) -> tuple[list[Any], Values]:
        """A call's inputs in order, and its parameters' values."""
        rest = dict(**(named or {}), **given)
        further, parameters = self._core.inputs()[1:], self.parameters
        if unknown := rest.keys() - further - parameters.keys():
            known = ", ".join([*further, *parameters]) or "none"
            raise _core.InvalidArgument(
                f"the pipeline has no further input or parameter {min(unknown)!r}; it has {known}"
            )
        if missing := [name for name in further if name not in rest]:
            raise _core.InvalidArgument(f"the call lacks the input {missing[0]!r}")
        images = [image, *(rest.pop(name) for name in further)]
        return images, [(name, _number(name, value)) for name, value in rest.items()]

    def _targets(self, outs: list[Any]) -> list[Any]:
        """A statistic's array is one pixel, not a row."""
        targets = outs.copy()
        for place, out in enumerate(outs):
            if isinstance(out, np.ndarray) and out.ndim < 2 and self._core.is_statistic(place):
                targets[place] = out[None, None]
        return targets

    def result_layout(
        self,
        /,
        shape: tuple[int, ...],
        dtype: DTypeLike,
        *,
        axes: AxesLike = None,
        alpha: bool = False,
        named: Mapping[str, Any] | None = None,
        **given: Any,
    ) -> Any:
        """The shape and type of each result, for an input of this shape and type.

        The keywords are those of a call. Of a further input, only `shape` and `dtype` are read.
        """
        images, values = self._sorted(layout_only(shape, dtype), named, given)
        call = Call(self, images, values, alpha, axes)
        return results(self.outputs, [(layout.shape, layout.dtype) for layout in call.results])

    @property
    def text(self) -> str:
        """A formula for all the steps, with present values. Images that the pipeline holds become inputs."""
        return self._core.text()

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the images that a call gives. The first is "in"."""
        return tuple(self._core.inputs())

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(self._core.outputs())

    @property
    def parameters(self) -> dict[str, float]:
        """The present values. `set` changes them."""
        return dict(self._core.parameters())

    @property
    def reach(self) -> Reach | None:
        """None if some step depends on where in the image a pixel is, or on a second image."""
        reach = self._core.reach()
        return None if reach is None else Reach(*reach[:5])

    @property
    def reach_in_planes(self) -> tuple[int, int] | None:
        """How many planes before and after its own a result depends on. None as for `reach`."""
        reach = self._core.reach()
        return None if reach is None else reach[5:]

    @property
    def last_run(self) -> RunReport:
        """Which variants the last call used, and where."""
        steps, clipped = self._core.last_run()
        return RunReport(tuple(map(StepReport._from_core, steps)), clipped)

    def _described(self) -> Description:
        return replace(self._description, values=self.parameters)

    def on(self, device: DeviceLike) -> Pipeline:
        """An independent pipeline with the same steps. Live kernels, gazes and shaders stay shared."""
        return build(self._described(), device)

    def __reduce__(self) -> tuple[Any, ...]:
        return build, (self._described(), self.device)

    def __repr__(self) -> str:
        formula = textwrap.shorten("; ".join(self.text.splitlines()), 200, placeholder=" ...")
        return f"<glconv.Pipeline on {self.device.selector!r}: {formula}>"


def _core_step(step: Step) -> _core.Step:
    if isinstance(step, str):
        return _core.Step.parse(step)
    for name, node in step.items():
        if not isinstance(node, Node):
            raise TypeError(f"the output {name} has to be a node, not a {type(node).__name__}")
    return _core.Step([(name, node._core) for name, node in step.items()])


def build(description: Description, device: DeviceLike) -> Pipeline:
    """Pickles name this function."""
    pipeline = Pipeline(device, **description.settings)
    for step in description.steps:
        pipeline.then(step)
    return pipeline._hold(description.held).set(**description.values)


class Recipe:
    """What the pickles of the first release hold, and name: the calls that built a pipeline."""

    settings: dict[str, Any]
    steps: list[tuple[str, dict[str, Any]]]

    def build(self, device: DeviceLike) -> Pipeline:
        pipeline = Pipeline(device, **self.settings)
        for method, arguments in self.steps:
            getattr(pipeline, method)(**arguments)
        return pipeline

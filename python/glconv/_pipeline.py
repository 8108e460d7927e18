"""Steps that are built once and applied to many images."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._convolve import Border, ConvOptions
from ._description import Description, Step
from ._device import DeviceArray, DeviceLike, Input, Output, device_for, is_usual, kept, operand, write_to_all
from ._kernel import KernelLike
from ._live import Gaze, LiveKernel, Shader
from ._node import Node, call, input
from ._reports import RunReport, StepReport
from ._results import results
from ._types import DTYPES, Effort, stored_type, type_name

Values = list[tuple[str, float]]


class Reach(NamedTuple):
    """How far an output pixel depends on the input. With `wraps`, an edge depends on the opposite one too."""

    above: int
    below: int
    left: int
    right: int
    wraps: bool


class Settings(TypedDict, total=False):
    """The keyword arguments of `Pipeline`."""

    dtype: DTypeLike | None
    intermediate_dtype: DTypeLike | None
    linear_light: bool
    count_clipped: bool
    verify: bool
    effort: Effort
    variant: str
    seconds: float | None


def layout_only(shape: Sequence[int], dtype: DTypeLike) -> Output:
    """An array for questions about layouts, which takes no memory."""
    return np.broadcast_to(np.zeros((), stored_type(np.dtype(dtype))), shape)


def operands(images: Sequence[Input], alpha: bool) -> list[_core.Operand]:
    """`alpha` goes for the first image, and for the NumPy arrays that have as many channels."""
    first = operand(images[0], alpha)

    def has_alpha(image: Input) -> bool:
        return alpha and not isinstance(image, DeviceArray) and list(np.shape(image)[2:]) == first.shape[2:]

    return [first, *(operand(image, has_alpha(image)) for image in images[1:])]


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
        linear_light: Decode sRGB before the first step and encode it after the last.
        count_clipped: Count, in `last_run`, the values that did not fit an integer result.
        verify: Compare every step with the CPU reference, and raise where it is off.
        effort, variant, seconds: How variants are chosen, as for `tune`.
    """

    def __init__(
        self,
        device: DeviceLike = None,
        *,
        dtype: DTypeLike | None = None,
        intermediate_dtype: DTypeLike | None = None,
        linear_light: bool = False,
        count_clipped: bool = False,
        verify: bool = False,
        effort: Effort = "estimate",
        variant: str = "",
        seconds: float | None = None,
    ) -> None:
        types = {"dtype": dtype, "intermediate_dtype": intermediate_dtype}
        switches = {"linear_light": linear_light, "count_clipped": count_clipped, "verify": verify}
        choice = {"effort": effort, "variant": variant, "seconds": seconds}
        self._description = Description({**types, **switches, **choice})
        self.device = device_for(device)
        self._core = _core.Pipeline(self.device._core, _core.PlanOptions(effort, variant, seconds))
        self._core.configure(type_name(dtype), type_name(intermediate_dtype), *map(bool, switches.values()))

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
        return self.bind(**{name: held[name] for name in self.inputs if name in held}) if held else self

    def bind(self, /, **images: Input) -> Self:
        """Holds these images as the named inputs, which calls then leave out."""
        for name, image in images.items():
            image = kept(image)
            self._core.bind(name, operand(image))
            self._description = replace(self._description, held={**self._description.held, name: image})
        return self

    def set(self, /, **values: float) -> Self:
        """Changes parameters for all later calls. If one value is refused, none is set."""
        numbers = {name: _number(name, value) for name, value in values.items()}
        self._core.set(list(numbers.items()))
        return self

    def convolve(self, kernel: KernelLike | LiveKernel, **options: Unpack[ConvOptions]) -> Self:
        """Adds a convolution, with the options of `glconv.convolve`. The border applies anew at each step."""
        return self.then(call("convolve", input(), kernel, **options))

    def correlate(self, kernel: KernelLike | LiveKernel, **options: Unpack[ConvOptions]) -> Self:
        """As `convolve`, with the kernel turned by 180 degrees."""
        options["correlate"] = True
        return self.convolve(kernel, **options)

    def convert(self, dtype: DTypeLike, scale: float = 1, offset: float = 0) -> Self:
        """Adds scale * value + offset, rounded and saturated to `dtype`."""
        return self.then(call("convert", input(), np.dtype(dtype), scale, offset))

    def fill(self, value: float | Sequence[float], mask: Input | Node) -> Self:
        """Adds a step that sets the pixels where `mask` is not zero."""
        return self.then(call("fill", input(), _held(mask), np.ravel(value)))

    def copy(self, source: Input | Node, mask: Input | Node) -> Self:
        """Adds a step that takes the pixels where `mask` is not zero from `source`."""
        return self.then(call("copy", input(), _held(mask), _held(source)))

    def gaze_blur(self, gaze: Gaze) -> Self:
        """Adds a blur that widens with the distance from the gaze."""
        return self.then(call("gaze_blur", input(), gaze))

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
        alpha: bool = False,
        named: Mapping[str, Any] | None = None,
        **given: Any,
    ) -> Any:
        """Runs the steps. Further inputs, and parameters' values for this call alone, go by keyword.

        Several results come as a named tuple. New ones are where `image` is, but a statistic is a NumPy
        scalar, or a vector with a value for each channel.

        Args:
            out: Receives the result; a tuple for several. Each may be of any type, and may be an input.
            alpha: As for `convolve`. It also goes for further inputs with as many channels.
            named: More keywords, for inputs and parameters that are called image, out, alpha or named.
        """
        values: Values = []
        if given or named:
            images, values = self._sorted(image, named, given)
            sources = operands(images, alpha)
        else:
            sources = [operand(image, alpha)]
        if out is None:
            made = self._core.run(self.device._core, sources, values)
            if isinstance(image, DeviceArray):
                made = [DeviceArray(self.device, m) if isinstance(m, _core.Operand) else m for m in made]
        elif is_usual(out) and out.ndim > 1:
            self._core.run_into(sources, values, [_core.Operand(out, False)])
            return out
        else:
            made = list(out) if isinstance(out, tuple | list) else [out]
            write_to_all(self._targets(made), partial(self._core.run_into, sources, values))
        return made[0] if len(made) == 1 else results(self.outputs, made)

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
        alpha: bool = False,
        named: Mapping[str, Any] | None = None,
        **given: Any,
    ) -> Any:
        """The shape and type of each result, for an input of this shape and type.

        The keywords are those of a call. Of a further input, only `shape` and `dtype` are read.
        """
        images, values = self._sorted(layout_only(shape, dtype), named, given)
        sources = operands([layout_only(image.shape, image.dtype) for image in images], alpha)
        layouts = self._core.result_layouts(sources, values)
        return results(self.outputs, [(tuple(lengths), DTYPES[name]) for lengths, _, name in layouts])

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
        return None if reach is None else Reach(*reach)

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
    used = {name: image for name, image in description.held.items() if name in pipeline.inputs}
    return pipeline.bind(**used).set(**description.values)


class Recipe:
    """What the pickles of the first release hold, and name: the calls that built a pipeline."""

    settings: dict[str, Any]
    steps: list[tuple[str, dict[str, Any]]]

    def build(self, device: DeviceLike) -> Pipeline:
        pipeline = Pipeline(device, **self.settings)
        for method, arguments in self.steps:
            getattr(pipeline, method)(**arguments)
        return pipeline

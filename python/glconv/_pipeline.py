"""Steps that are built once and applied to many images."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Self, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._convolve import Border, ConvOptions, core_border, core_options
from ._device import DeviceArray, DeviceLike, Input, Output, deliver, device_for, operand
from ._kernel import Kernel, KernelLike
from ._live import Gaze, LiveKernel, Shader
from ._reports import RunReport, StepReport
from ._types import DTYPES, NAMES, Array, Effort, as_array, result_type, stored_type, type_name


class Reach(NamedTuple):
    """How far an output pixel depends on the input. With `wraps`, an edge depends on the opposite one too."""

    above: int
    below: int
    left: int
    right: int
    wraps: bool


@dataclass
class Recipe:
    """The calls that built a pipeline, apart from its device."""

    settings: dict[str, Any]
    steps: list[tuple[str, dict[str, Any]]] = field(default_factory=list)

    def build(self, device: DeviceLike) -> Pipeline:
        pipeline = Pipeline(device, **self.settings)
        for method, arguments in self.steps:
            getattr(pipeline, method)(**arguments)
        return pipeline


def _kept(image: Input) -> Output:
    """A step copies a host array, and shares a device array."""
    return image if isinstance(image, DeviceArray) else as_array(image).copy()


class Pipeline:
    """Steps that run in the order added, on images of any size and type, with no rounding between them.

    Each method that adds a step changes the pipeline and returns it. Threads may share a pipeline, and take
    turns; `on` makes an independent copy. It pickles as its steps and its device's selector.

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
        self._recipe = Recipe({**types, **switches, "effort": effort, "variant": variant, "seconds": seconds})
        self.device = device_for(device)
        self._core = _core.Pipeline(self.device._core, _core.PlanOptions(effort, variant, seconds))
        self._core.configure(type_name(dtype), type_name(intermediate_dtype), *map(bool, switches.values()))

    def _added(self, method: str, **arguments: Any) -> Self:
        self._recipe.steps.append((method, arguments))
        return self

    def convolve(self, kernel: KernelLike | LiveKernel, **options: Unpack[ConvOptions]) -> Self:
        """Adds a convolution, with the options of `glconv.convolve`. The border applies anew at each step."""
        if isinstance(kernel, LiveKernel):
            self._core.convolve_live(kernel._core, core_options(**options))
        else:
            kernel = Kernel(kernel)
            self._core.convolve(kernel._core, core_options(**options))
        return self._added("convolve", kernel=kernel, **options)

    def correlate(self, kernel: KernelLike | LiveKernel, **options: Unpack[ConvOptions]) -> Self:
        """As `convolve`, with the kernel turned by 180 degrees."""
        options["correlate"] = True
        return self.convolve(kernel, **options)

    def convert(self, dtype: DTypeLike, scale: float = 1, offset: float = 0) -> Self:
        """Adds scale * value + offset, rounded and saturated to `dtype`."""
        self._core.then(_core.Step.convert(NAMES[result_type(dtype)], scale, offset))
        return self._added("convert", dtype=dtype, scale=scale, offset=offset)

    def fill(self, value: float | Sequence[float], mask: Input) -> Self:
        """Adds a step that sets the pixels where `mask` is not zero."""
        values = np.ravel(value).astype(float).tolist()
        self._core.then(_core.Step.fill(values, operand(mask)))
        return self._added("fill", value=values, mask=_kept(mask))

    def copy(self, source: Input, mask: Input) -> Self:
        """Adds a step that takes the pixels where `mask` is not zero from `source`."""
        self._core.then(_core.Step.copy(operand(source), operand(mask)))
        return self._added("copy", source=_kept(source), mask=_kept(mask))

    def gaze_blur(self, gaze: Gaze) -> Self:
        """Adds a blur that widens with the distance from the gaze."""
        self._core.then(_core.Step.gaze_blur(gaze._core))
        return self._added("gaze_blur", gaze=gaze)

    def map_blur(self, sigmas: Input, scale: float = 1) -> Self:
        """Adds a blur whose sigma at each pixel is `scale` times that pixel of `sigmas`."""
        self._core.then(_core.Step.map_blur(operand(sigmas), scale))
        return self._added("map_blur", sigmas=_kept(sigmas), scale=scale)

    def shader(self, shader: Shader, second: Input | None = None, border: Border = "replicate") -> Self:
        """Adds your own shader, which may also read `second`. It needs GL, and is not validated."""
        second = None if second is None else _kept(second)
        side = None if second is None else operand(second)
        self._core.then(_core.Step.shader(shader._core, side, core_border(border)))
        return self._added("shader", shader=shader, second=second, border=border)

    @overload
    def __call__(
        self, image: DeviceArray, out: DeviceArray | None = None, *, alpha: bool = False
    ) -> DeviceArray: ...
    @overload
    def __call__(self, image: ArrayLike, out: Array | None = None, *, alpha: bool = False) -> Array: ...
    def __call__(self, image: Input, out: Output | None = None, *, alpha: bool = False) -> Output:
        """Runs the steps. `out` may be of any type, and may be the input. `alpha` is as for `convolve`."""
        source = operand(image, alpha)
        return deliver(partial(self._core.run, source), self.device, out, source.alpha)

    def result_layout(
        self, shape: tuple[int, ...], dtype: DTypeLike, *, alpha: bool = False
    ) -> tuple[tuple[int, ...], np.dtype[Any]]:
        """The shape and type of the result, for an input of this shape and type."""
        image = np.broadcast_to(np.zeros((), stored_type(np.dtype(dtype))), shape)
        lengths, name = self._core.result_layout(operand(image, alpha))
        return tuple(lengths), DTYPES[name]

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

    def on(self, device: DeviceLike) -> Pipeline:
        """An independent pipeline with the same steps. Live kernels, gazes and shaders stay shared."""
        return self._recipe.build(device)

    def __reduce__(self) -> tuple[Any, ...]:
        return Recipe.build, (self._recipe, self.device)

    def __repr__(self) -> str:
        steps = ", ".join(method for method, _ in self._recipe.steps) or "no steps"
        return f"<glconv.Pipeline on {self.device.selector!r}: {steps}>"

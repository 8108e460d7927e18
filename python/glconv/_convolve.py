"""Single convolutions, and the search for their fastest variant."""

import operator
from functools import partial
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._device import DeviceArray, DeviceLike, Input, Output, deliver, device_for, operand
from ._kernel import Kernel, KernelLike, core_kernel
from ._reports import TuneReport
from ._types import Array, Effort, type_name

Shape = Literal["same", "full", "valid"]
Color = Literal["auto", "each", "keep-alpha", "weighted", "luma", "first"]
Border = str | float


class ConvOptions(TypedDict, total=False):
    """The options of one convolution, as `convolve` describes them."""

    border: Border
    shape: Shape
    color: Color
    correlate: bool
    anchor: tuple[int, int] | None
    normalize: bool
    scale: float
    offset: float


class CallOptions(ConvOptions, total=False):
    dtype: DTypeLike | None
    alpha: bool
    device: DeviceLike
    effort: Effort
    variant: str


def core_options(
    anchor: tuple[int, int] | None = None,
    border: Border = "replicate",
    shape: str = "same",
    color: str = "auto",
    correlate: bool = False,
    normalize: bool = False,
    scale: float = 1,
    offset: float = 0,
) -> _core.ConvOptions:
    outside = border if isinstance(border, str) else float(border)
    place: Any = None if anchor is None else tuple(map(operator.index, anchor))
    return _core.ConvOptions(outside, shape, color, bool(correlate), place, bool(normalize), scale, offset)


core_options.__qualname__ = "convolve"  # So that a misspelt option names what the user called.
_USUAL_OPTIONS = core_options()


def _convolve(
    image: Input,
    kernel: KernelLike,
    out: Output | None = None,
    dtype: DTypeLike | None = None,
    alpha: bool = False,
    device: DeviceLike = None,
    effort: Effort = "estimate",
    variant: str = "",
    **options: Any,
) -> Output:
    if out is not None and dtype is not None:
        raise TypeError("give dtype or out, not both")
    device = device_for(device, image)
    source = operand(image, alpha)
    convolver = device._engine(_core.Convolver, effort, variant)
    chosen = core_options(**options) if options else _USUAL_OPTIONS
    run = partial(convolver.run, source, core_kernel(kernel)[0], chosen, type_name(dtype))
    return deliver(run, device, out, source.alpha)


@overload
def convolve(
    image: DeviceArray, kernel: KernelLike, *, out: DeviceArray | None = None, **options: Unpack[CallOptions]
) -> DeviceArray: ...
@overload
def convolve(
    image: ArrayLike, kernel: KernelLike, *, out: Array | None = None, **options: Unpack[CallOptions]
) -> Array: ...
def convolve(
    image: Input, kernel: KernelLike, *, out: Output | None = None, **options: Unpack[CallOptions]
) -> Output:
    """Convolves an array of (columns), (rows, columns) or (rows, columns, channels).

    The result has the input's type, or float32 where the kernel can leave an integer input's range. Integers
    round half to even and saturate. The plans of recent kernels are kept, so a repeated call is cheap.

    Args:
        out: Receives the result, in its own type. It may be the input.
        dtype: The type of a new result.
        border: "replicate" (the default), "zero", "symmetric", "reflect101", "wrap", or a number.
        shape: "same" (the default), "full" or "valid".
        anchor: The (row, column) of the kernel as written that lies over the output pixel.
        normalize: Divide the kernel by its sum.
        scale, offset: The result is scale * sum + offset.
        alpha: The last of two or four channels is alpha.
        color: "auto" (the default), "each", "keep-alpha", "weighted", "luma" or "first".
        device: A `Device` or its selector. By default the one that holds the image, or "auto".
        effort: "estimate" (the default), "measure" or "exhaustive".
        variant: Names or globs, comma-separated. One of them is used, or the call fails.
    """
    return _convolve(image, kernel, out, **options)


@overload
def correlate(
    image: DeviceArray, kernel: KernelLike, *, out: DeviceArray | None = None, **options: Unpack[CallOptions]
) -> DeviceArray: ...
@overload
def correlate(
    image: ArrayLike, kernel: KernelLike, *, out: Array | None = None, **options: Unpack[CallOptions]
) -> Array: ...
def correlate(
    image: Input, kernel: KernelLike, *, out: Output | None = None, **options: Unpack[CallOptions]
) -> Output:
    """As `convolve`, with the kernel turned by 180 degrees, as MATLAB's filter2 and imfilter do."""
    options["correlate"] = True
    return _convolve(image, kernel, out, **options)


def conv2(
    *arguments: Input | KernelLike,
    shape: Shape | None = None,
    out: Output | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Any:
    """MATLAB's `conv2(A, K)`, `conv2(u, v, A)` and either with a last argument "full", "same" or "valid".

    As there, the border is zero, the default is "full", and `u` runs down the columns and `v` along the rows.
    """
    last = arguments[-1] if arguments else None
    if shape is None and len(arguments) > 2 and isinstance(last, str):
        arguments, shape = arguments[:-1], last  # type: ignore[assignment]
    given: tuple[Any, ...] = arguments
    if len(given) not in (2, 3):
        raise TypeError("conv2 takes (A, K) or (u, v, A), and then perhaps a shape")
    image, kernel = given if len(given) == 2 else (given[2], Kernel.separable(*given[:2]))
    return _convolve(
        image, kernel, out, dtype, device=device, border="zero", shape=shape or "full", color="each"
    )


def tune(
    kernel: KernelLike,
    image: Input | None = None,
    *,
    size: tuple[int, ...] = (512, 512),
    dtype: DTypeLike = np.uint8,
    alpha: bool = False,
    device: DeviceLike = None,
    effort: Effort = "measure",
    variant: str = "",
    seconds: float | None = None,
    **options: Unpack[ConvOptions],
) -> TuneReport:
    """Validates and times the variants of a convolution, and remembers the fastest for later calls.

    They run on `image`, or else on noise with the NumPy shape `size` and the type `dtype`. Once one has
    passed, none is started after `seconds`. The other options are those of `convolve`.
    """
    device = device_for(device, image)
    if isinstance(image, DeviceArray):
        alpha = image.alpha
        image = image.download()
    elif image is None:
        image = _core.noise(operand(np.empty(size, dtype)))
    plan = _core.PlanOptions(effort, variant, seconds)
    report = _core.tune(
        device._core, operand(image, alpha), core_kernel(kernel)[0], core_options(**options), plan
    )
    return TuneReport._from_core(report)

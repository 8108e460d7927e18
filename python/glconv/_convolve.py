"""Single convolutions, and the search for their fastest variant."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._axes import axes_under, frame_of, with_channels_apart
from ._blame import names_arguments
from ._device import (
    DeviceArray,
    DeviceLike,
    Input,
    Output,
    deliver,
    device_for,
    direct_axes,
    is_plain,
    loaded,
    named_axes,
    operand,
)
from ._direct import KernelRunOptions, run_kept
from ._kernel import Kernel, KernelLike, core_kernel
from ._masks import has_mask, with_nans
from ._node import call, input
from ._options import ConvOptions, Missing, Shape, core_options
from ._pipeline import Pipeline
from ._reports import TuneReport
from ._types import PIXEL_TYPES, Array, Effort, as_any_array, readable, type_name
from ._units import PixelSizeLike
from ._volumes import volumes_of


class CallOptions(ConvOptions, KernelRunOptions, total=False):
    axes: str | None
    alpha: bool


_USUAL_OPTIONS = core_options()


def _quickest_axes(axes: str, alpha: bool, options: Mapping[str, Any]) -> str:
    mixes_channels = alpha or options.get("color", "auto") not in ("auto", "each")
    return axes if mixes_channels else with_channels_apart(axes)


def _by_pipeline(
    image: Output,
    kernel: Kernel,
    out: Output | None,
    axes: str | None,
    alpha: bool,
    options: dict[str, Any],
    **settings: Any,
) -> Output:
    """For arrays that the library cannot take in one piece, and for masks."""
    axes = axes_under(image.shape, named_axes(image, axes), kernel.ndim == 3)
    if not (isinstance(image, DeviceArray) or isinstance(out, DeviceArray)):
        axes = _quickest_axes(axes, alpha, options)
    each = {name: np.asarray(value).tolist() for name, value in options.items()}

    def run(pipeline: Pipeline) -> Output:
        result: Output = pipeline._run([image], [], out, alpha, axes)
        return result

    key = ("convolve", repr(each), kernel)
    return run_kept(key, lambda: [call("convolve", input(), kernel, **each)], image, run, False, **settings)


def _convolve(
    image: Input,
    kernel: KernelLike,
    out: Output | None = None,
    dtype: DTypeLike | None = None,
    axes: str | None = None,
    alpha: bool = False,
    pixel_size: PixelSizeLike = None,
    device: DeviceLike = None,
    effort: Effort = "estimate",
    variant: str = "",
    **options: Any,
) -> Output:
    if out is not None and dtype is not None:
        raise TypeError("give dtype or out, not both")
    device = device_for(device, image)
    if type(image) is not np.ndarray:
        image = loaded(image)
    weights, is_3d = core_kernel(kernel, pixel_size)
    chosen = core_options(**options) if options else _USUAL_OPTIONS
    direct = direct_axes(image, axes, is_3d)
    if direct is None or not (out is None or type(out) is np.ndarray or is_plain(out)):
        settings = {"dtype": dtype, "device": device, "effort": effort, "variant": variant}
        return _by_pipeline(image, Kernel._of(weights, is_3d), out, axes, alpha, options, **settings)
    is_volume = direct[0] == "z"
    source = operand(image, alpha, PIXEL_TYPES, is_volume)
    run = partial(
        device._engine(_core.Convolver, effort, variant).run, source, weights, chosen, type_name(dtype)
    )
    return deliver(run, device, out, source.alpha, PIXEL_TYPES, is_volume)


@overload
def convolve(
    image: DeviceArray, kernel: KernelLike, *, out: DeviceArray | None = None, **options: Unpack[CallOptions]
) -> DeviceArray: ...
@overload
def convolve(
    image: ArrayLike, kernel: KernelLike, *, out: Array | None = None, **options: Unpack[CallOptions]
) -> Array: ...
@names_arguments
def convolve(
    image: Input, kernel: KernelLike, *, out: Output | None = None, **options: Unpack[CallOptions]
) -> Output:
    """Convolves an array of (columns), (rows, columns), (rows, columns, channels), or with any `axes`.

    A 2-D kernel filters each plane. A 3-D one also runs along z, and is (planes, rows, columns) whatever the
    order of `axes`. A masked array gives a masked result.

    The result has the input's type, or float32 where the kernel can leave an integer input's range. Integers
    round half to even and saturate. The plans of recent kernels are kept, so a repeated call is cheap.

    Args:
        out: Receives the result, in its own type. It may be the input.
        dtype: The type of a new result.
        axes: A letter for each axis, such as "zyx", "yxc" or "tczyx". Without it, an array of three axes is
            zyx under a 3-D kernel, and under a 2-D one yxc if its last axis is at most 4 long.
        missing: What NaN and masked pixels do: "spread", "interpolate" from the known ones, or "keep", which
            interpolates but leaves them missing. The default is "spread", and "keep" for a masked array.
        pixel_size: For a kernel's text with units. One length such as "0.1um" for y and x, or one for each
            of (y, x) or (z, y, x).
        border: "replicate" (the default), "zero", "symmetric", "reflect101", "wrap", or a number.
        shape: "same" (the default), "full" or "valid".
        anchor: The (row, column) or (plane, row, column) of the kernel as written that lies over the output
            pixel.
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
@names_arguments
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
    axes: str | None = None,
    missing: Missing = "auto",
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
        image,
        kernel,
        out,
        dtype,
        axes,
        device=device,
        border="zero",
        shape=shape or "full",
        color="each",
        missing=missing,
    )


@names_arguments
def tune(
    kernel: KernelLike,
    image: Input | None = None,
    *,
    size: tuple[int, ...] | None = None,
    dtype: DTypeLike = np.uint8,
    axes: str | None = None,
    alpha: bool = False,
    pixel_size: PixelSizeLike = None,
    device: DeviceLike = None,
    effort: Effort = "measure",
    variant: str = "",
    seconds: float | None = None,
    **options: Unpack[ConvOptions],
) -> TuneReport:
    """Validates and times the variants of a convolution, and remembers the fastest for later calls.

    They run on `image`, or else on noise with the NumPy shape `size` and the type `dtype`. The default size
    is (512, 512), or (32, 256, 256) for a 3-D kernel. Once one has passed, none is started after `seconds`.
    The other options are those of `convolve`.
    """
    device = device_for(device, image)
    weights, is_3d = core_kernel(kernel, pixel_size)
    axes = named_axes(image, axes)
    if isinstance(image, DeviceArray):
        alpha, array = image.alpha, image.download()
    else:
        array = (
            np.empty(size or ((32, 256, 256) if is_3d else (512, 512)), dtype)
            if image is None
            else as_any_array(image)
        )
    if has_mask(array):
        array = with_nans(array)
        if options.get("missing", "auto") == "auto":
            options["missing"] = "keep"
    axes = axes_under(array.shape, axes, is_3d)
    if not isinstance(image, DeviceArray):
        axes = _quickest_axes(axes, alpha, options)
    sample = volumes_of(readable(array), axes, frame_of(axes), alpha).operands[0]
    if image is None:
        sample = operand(_core.noise(sample), alpha, is_volume=sample.is_volume)
    plan = _core.PlanOptions(effort, variant, seconds)
    return TuneReport._from_core(_core.tune(device._core, sample, weights, core_options(**options), plan))

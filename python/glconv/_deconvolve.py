"""Undoes a known blur."""

import operator
from collections.abc import Callable
from typing import Any, Literal, Unpack

from . import _core
from ._axes import MOST_CHANNELS, axes_under, with_channels_apart
from ._blame import names_arguments
from ._device import DeviceArray, Input, Output, loaded, named_axes
from ._direct import KernelRunOptions, run_kept
from ._kernel import Kernel, KernelLike
from ._node import call, input
from ._options import Border, Missing
from ._pipeline import Pipeline
from ._progress import Report, reporting
from ._types import real_weights


def _checked_psf(psf: KernelLike, image: Output) -> Kernel | str:
    """Text stays as it is, since its units are not known yet."""
    if isinstance(psf, Kernel | str):
        return psf
    weights = real_weights(psf)
    if weights.ndim not in (2, 3) and not weights.ndim == image.ndim == 1:
        raise _core.InvalidArgument(
            f"a PSF is (rows, columns) or (planes, rows, columns), but this one's shape is {weights.shape}"
        )
    return Kernel(weights)


def _axes_under_psf(image: Output, axes: str | None, is_3d: bool) -> str:
    axes = named_axes(image, axes)
    if axes is None and not is_3d and image.ndim == 3 and image.shape[2] > MOST_CHANNELS:
        raise _core.InvalidArgument(
            f"the PSF is 2-D, but the array's shape is {image.shape}: give a 3-D PSF for a volume, "
            'axes="zyx" to take each plane by itself, or axes="yxc" if the last axis holds channels'
        )
    return axes_under(image.shape, axes, is_3d, "PSF")


def _deconvolve(
    function: str,
    image: Input,
    psf: KernelLike,
    settings: dict[str, Any],
    axes: str | None,
    out: Output | None,
    alpha: bool,
    progress: Report | None,
    options: KernelRunOptions,
) -> Any:
    array = loaded(image)
    kernel = _checked_psf(psf, array)

    def run(pipeline: Pipeline) -> Any:
        names = _axes_under_psf(array, axes, pipeline._is_3d())
        if not (alpha or isinstance(array, DeviceArray) or isinstance(out, DeviceArray)):
            names = with_channels_apart(names)
        return pipeline._run([array], [], out, alpha, names, progress)

    def outputs() -> list[Any]:
        return [call(function, input(), kernel, **settings)]

    return run_kept((function, settings, kernel), outputs, array, run, out is not None, **options)


@names_arguments
def richardson_lucy(
    image: Input,
    psf: KernelLike,
    iterations: int = 30,
    *,
    method: Literal["accelerated", "plain"] = "accelerated",
    background: float = 0,
    missing: Missing = "auto",
    axes: str | None = None,
    progress: bool | Callable[[float], object] = False,
    out: Output | None = None,
    alpha: bool = False,
    **options: Unpack[KernelRunOptions],
) -> Any:
    """The image that most likely gave these counts of photons under the point-spread function `psf`.

    The result is float, and never negative. A 3-D PSF restores a volume, and a 2-D one each plane by itself.
    Ctrl-C stops the call between two iterations. The other options are those of `convolve`.

    Args:
        psf: (rows, columns) or (planes, rows, columns), whatever `axes` is. It is divided by its sum.
        method: "plain" is the textbook iteration from a flat start. "accelerated" gets as far in fewer.
        background: A level that the blurred object was added to, such as a camera's offset.
        missing: NaN and masked pixels are ignored. They are filled in, except with "keep", which is the
            default for a masked array.
        progress: True shows a line on stderr with the time left. A function is called after each iteration
            with the share that is done, from 0 to 1, and may raise to stop.
    """
    settings = {
        "iterations": operator.index(iterations),
        "method": method,
        "background": float(background),
        "missing": missing,
    }
    with reporting(progress, "Richardson-Lucy") as report:
        return _deconvolve("richardson_lucy", image, psf, settings, axes, out, alpha, report, options)


@names_arguments
def wiener(
    image: Input,
    psf: KernelLike,
    noise: float = 0.01,
    *,
    border: Border = "symmetric",
    missing: Missing = "auto",
    axes: str | None = None,
    out: Output | None = None,
    alpha: bool = False,
    **options: Unpack[KernelRunOptions],
) -> Any:
    """Deconvolves in one step. `noise` is the noise's power over the signal's: more gives a smoother result.

    The other arguments are those of `richardson_lucy` and `convolve`.
    """
    settings = {"noise": float(noise), "border": border, "missing": missing}
    return _deconvolve("wiener", image, psf, settings, axes, out, alpha, None, options)

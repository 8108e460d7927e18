"""Ready-made kernels. Those that MATLAB's fspecial has follow its definitions.

A size is one number, (rows, columns) or, for a 3-D kernel, (planes, rows, columns). Without one, a Gaussian
and its relatives are 2 * ceil(4 * sigma) + 1 wide. Angles are in degrees, counter-clockwise as the image is
displayed. Frequencies are in cycles per pixel, or per degree where `ppd` gives the pixels in one.

Each takes all that its text form takes, and what is left as None has the text form's default. A length may be
text with a unit, such as "0.4um", given a `pixel_size` as for `convolve`. `fwhm` may stand instead of a
sigma, a gamma or a radius, and `fwhm_z` likewise.
"""

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._kernel import Kernel
from ._units import PixelSizeLike

Length = float | str | None
Size = int | str | tuple[int | str, ...]


def _sides(size: Any) -> list[Any]:
    sides = list(size) if np.iterable(size) and not isinstance(size, str) else [size]
    if not 1 <= len(sides) <= 3 or not all(isinstance(side, numbers.Integral | str) for side in sides):
        raise TypeError(f"size must be a whole number, or one for each of two or three axes, not {size!r}")
    return sides


def _extent(size: Size | None) -> tuple[int, int] | None:
    if size is None:
        return None
    sides = _sides(size)
    if len(sides) > 2 or any(isinstance(side, str) for side in sides):
        raise TypeError(f"size must be a whole number or (rows, columns), not {size!r}")
    return sides[0], sides[-1]


def _setting(name: str, value: Any) -> str:
    if name == "size":
        text = "x".join(map(str, reversed(_sides(value))))
    elif isinstance(value, str):
        text = value
    elif (np.ndim(value) == 0 and np.asarray(value).dtype.kind in "buif") or isinstance(value, numbers.Real):
        text = repr(float(value))
    else:
        raise TypeError(f"{name} must be one number, not {value!r}")
    if "," in text:
        raise _core.InvalidArgument(f"{name} cannot be {value!r}")
    return f"{name}={text}"


def _generate(name: str, given: dict[str, Any]) -> Kernel:
    """`given` holds a generator's arguments, by the names of its text form."""
    settings = (
        _setting(key, value) for key, value in given.items() if value is not None and key != "pixel_size"
    )
    return Kernel(f"{name}:{','.join(settings)}", given.get("pixel_size"))


def gaussian(
    sigma: Length = None,
    size: Size | None = None,
    *,
    sigma_z: Length = None,
    fwhm: Length = None,
    fwhm_z: Length = None,
    pixel_size: PixelSizeLike = None,
) -> Kernel:
    """A Gaussian blur. With `sigma_z` it is 3-D. For two widths in a plane, see `elliptical_gaussian`."""
    return _generate("gaussian", locals())


def elliptical_gaussian(
    sigma: Length = None,
    across: Length = None,
    angle: float = 0,
    size: Size | None = None,
    *,
    fwhm: Length = None,
    fwhm_across: Length = None,
    pixel_size: PixelSizeLike = None,
) -> Kernel:
    """A Gaussian blur with `sigma` along the direction `angle`, and `across` at right angles to it."""
    return _generate("elliptical-gaussian", locals())


def box(size: Size | None = None, *, pixel_size: PixelSizeLike = None) -> Kernel:
    """The mean over a rectangle or a cuboid."""
    return _generate("box", locals())


def disk(
    radius: Length = None, *, fwhm: Length = None, whole: bool | None = None, pixel_size: PixelSizeLike = None
) -> Kernel:
    """The mean over a circle, with each pixel weighted by the area that the circle covers.

    With `whole`, the pixels whose centres lie within it weigh alike.
    """
    return _generate("disk", locals())


def ball(
    radius: Length = None,
    radius_z: Length = None,
    *,
    fwhm: Length = None,
    fwhm_z: Length = None,
    whole: bool | None = None,
    pixel_size: PixelSizeLike = None,
) -> Kernel:
    """`disk` in three dimensions."""
    return _generate("ball", locals())


def moffat(
    gamma: Length = None,
    beta: float | None = None,
    size: Size | None = None,
    *,
    fwhm: Length = None,
    integrate: bool | None = None,
    pixel_size: PixelSizeLike = None,
) -> Kernel:
    """A star seen through the atmosphere: (1 + r**2 / gamma**2) ** -beta. The default beta is 2.5.

    With `integrate`, which is the default below a FWHM of 2, a weight is the mean over its pixel.
    """
    return _generate("moffat", locals())


def airy(
    radius: Length = None,
    size: Size | None = None,
    *,
    fwhm: Length = None,
    integrate: bool | None = None,
    pixel_size: PixelSizeLike = None,
) -> Kernel:
    """A point seen through a round aperture, with its first dark ring at `radius`. See also `moffat`."""
    return _generate("airy", locals())


def motion(length: Length = None, angle: float = 0, *, pixel_size: PixelSizeLike = None) -> Kernel:
    """The blur of a camera that moves `length` pixels."""
    return _generate("motion", locals())


def laplacian(alpha: float | None = None) -> Kernel:
    """The 3x3 second derivative. `alpha`, by default 0.2, weights the diagonals."""
    return _generate("laplacian", locals())


def unsharp(alpha: float | None = None) -> Kernel:
    """The identity minus `laplacian(alpha)`."""
    return _generate("unsharp", locals())


def unsharp_mask(
    sigma: Length = None,
    amount: float = 1,
    *,
    sigma_z: Length = None,
    fwhm: Length = None,
    fwhm_z: Length = None,
    pixel_size: PixelSizeLike = None,
) -> Kernel:
    """image + amount * (image - its Gaussian blur)."""
    return _generate("unsharp-mask", locals())


def log(
    sigma: Length = None,
    size: Size | None = None,
    *,
    sigma_z: Length = None,
    fwhm: Length = None,
    fwhm_z: Length = None,
    pixel_size: PixelSizeLike = None,
) -> Kernel:
    """The Laplacian of a Gaussian."""
    return _generate("log", locals())


def dog(
    sigma: Length = None,
    ratio: float | None = None,
    size: Size | None = None,
    *,
    sigma_z: Length = None,
    fwhm: Length = None,
    fwhm_z: Length = None,
    pixel_size: PixelSizeLike = None,
) -> Kernel:
    """`gaussian(sigma)` minus `gaussian(ratio * sigma)`. The default ratio is 1.6."""
    return _generate("dog", locals())


def prewitt(transpose: bool = False) -> Kernel:
    """Responds to horizontal edges, or with `transpose` to vertical ones."""
    return _generate("prewitt", locals())


def sobel(transpose: bool = False) -> Kernel:
    """Responds to horizontal edges, or with `transpose` to vertical ones."""
    return _generate("sobel", locals())


def scharr(transpose: bool = False) -> Kernel:
    """Responds to horizontal edges, or with `transpose` to vertical ones."""
    return _generate("scharr", locals())


def gabor(
    sigma: Length = None,
    wavelength: Length = None,
    angle: float = 0,
    phase: float = 0,
    aspect: float = 1,
    size: Size | None = None,
    *,
    zero_mean: bool = False,
    unit_gain: bool = False,
    imaginary: bool = False,
    fwhm: Length = None,
    pixel_size: PixelSizeLike = None,
) -> Kernel:
    """A cosine wave under a Gaussian whose peak is 1. An angle of 0 gives vertical stripes.

    With `zero_mean` a flat field gives 0, and with `unit_gain` a grating of this wavelength and angle keeps
    its amplitude. `imaginary` gives the sine that pairs with the cosine.
    """
    return _generate("gabor", locals())


def gabor_pair(*args: Any, **kwargs: Any) -> tuple[Kernel, Kernel]:
    """The real and imaginary parts of a complex `gabor`, scaled alike. It takes the same arguments."""
    sine: dict[str, Any] = {**kwargs, "imaginary": True}
    return gabor(*args, **kwargs), gabor(*args, **sine)


def lowpass(
    cutoff: float | None = None, transition: float | None = None, *, ppd: float | None = None
) -> Kernel:
    """A round windowed sinc whose gain is 1/2 at `cutoff`, and falls across a band `transition` wide."""
    return _generate("lowpass", locals())


def bandpass(
    low: float | None = None,
    high: float | None = None,
    transition: float | None = None,
    *,
    ppd: float | None = None,
) -> Kernel:
    """`lowpass(high)` minus `lowpass(low)`."""
    return _generate("bandpass", locals())


def from_gain(
    gain: Callable[[float], float] | ArrayLike, tolerance: float = 0.01, size: Size | None = None
) -> Kernel:
    """A kernel with this gain in every direction, to within `tolerance` of the largest unless it has a size.

    `gain` is a function of frequency, or rows of (frequency, gain), which are joined by straight lines.
    """
    if callable(gain):
        return Kernel(_core.Kernel.from_gain(gain, tolerance, _extent(size)))
    samples = np.asarray(gain, np.float64)
    if samples.ndim != 2 or samples.shape[1] != 2:
        raise ValueError(f"the samples of a gain are rows of frequency and gain, not {samples.shape}")
    return Kernel(_core.Kernel.from_gain_samples(samples.tolist(), tolerance, _extent(size)))


def from_gain_2d(
    gain: Callable[[float, float], float], tolerance: float = 0.01, size: Size | None = None
) -> Kernel:
    """The same for a function of the frequencies along x and y, with y upwards."""
    return Kernel(_core.Kernel.from_gain_2d(gain, tolerance, _extent(size)))


def contrast_sensitivity(
    ppd: float | None = None, tolerance: float | None = None, size: Size | None = None
) -> Kernel:
    """The contrast sensitivity function of Mannos and Sakrison (1974), at `ppd` pixels per degree."""
    return _generate("csf", locals())


def random(size: Size | None = None, seed: int = 1) -> Kernel:
    """Uniform weights that sum to 1. The same seed gives the same kernel everywhere."""
    return _generate("random", locals())

"""Ready-made kernels. Those that MATLAB's fspecial has follow its definitions.

A size is one number, (rows, columns) or, for a 3-D kernel, (planes, rows, columns). Without one, a Gaussian
and its relatives are 2 * ceil(4 * sigma) + 1 wide. Angles are in degrees, counter-clockwise as the image is
displayed. Frequencies are in cycles per pixel. For units and `fwhm`, give `Kernel` a text.
"""

import operator
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._kernel import Kernel

Size = int | tuple[int, int] | tuple[int, int, int]


def _extent(size: Size | None) -> tuple[int, int] | None:
    if size is None:
        return None
    rows, columns = map(operator.index, np.broadcast_to(size, 2))
    return rows, columns


def _generate(name: str, size: Size | None = None, **numbers: float | None) -> Kernel:
    """Parameters left as None take the library's defaults."""
    settings = [f"{key}={float(value)!r}" for key, value in numbers.items() if value is not None]
    if size is not None:
        sides = np.broadcast_to(size, max(np.size(size), 2))
        settings.append("size=" + "x".join(str(operator.index(side)) for side in sides[::-1]))
    return Kernel(f"{name}:{','.join(settings)}")


def gaussian(sigma: float, size: Size | None = None, *, sigma_z: float | None = None) -> Kernel:
    """A Gaussian blur. With `sigma_z` it is 3-D."""
    return _generate("gaussian", size, sigma=sigma, sigma_z=sigma_z)


def elliptical_gaussian(sigma: float, across: float, angle: float = 0, size: Size | None = None) -> Kernel:
    """A Gaussian blur with `sigma` along the direction `angle`, and `across` at right angles to it."""
    return _generate("elliptical-gaussian", size, sigma=sigma, across=across, angle=angle)


def box(size: Size) -> Kernel:
    """The mean over a rectangle or a cuboid."""
    return _generate("box", size)


def disk(radius: float) -> Kernel:
    """The mean over a circle, with each pixel weighted by the area that the circle covers."""
    return _generate("disk", radius=radius)


def ball(radius: float, radius_z: float | None = None) -> Kernel:
    """`disk` in three dimensions."""
    return _generate("ball", radius=radius, radius_z=radius_z)


def moffat(
    gamma: float, beta: float | None = None, size: Size | None = None, *, integrate: bool | None = None
) -> Kernel:
    """A star seen through the atmosphere: (1 + r**2 / gamma**2) ** -beta. The default beta is 2.5.

    With `integrate`, which is the default below a FWHM of 2, a weight is the mean over its pixel.
    """
    return _generate("moffat", size, gamma=gamma, beta=beta, integrate=integrate)


def airy(radius: float, size: Size | None = None, *, integrate: bool | None = None) -> Kernel:
    """A point seen through a round aperture, with its first dark ring at `radius`. See also `moffat`."""
    return _generate("airy", size, radius=radius, integrate=integrate)


def motion(length: float, angle: float = 0) -> Kernel:
    """The blur of a camera that moves `length` pixels."""
    return _generate("motion", length=length, angle=angle)


def laplacian(alpha: float | None = None) -> Kernel:
    """The 3x3 second derivative. `alpha`, by default 0.2, weights the diagonals."""
    return _generate("laplacian", alpha=alpha)


def unsharp(alpha: float | None = None) -> Kernel:
    """The identity minus `laplacian(alpha)`."""
    return _generate("unsharp", alpha=alpha)


def unsharp_mask(sigma: float, amount: float = 1, *, sigma_z: float | None = None) -> Kernel:
    """image + amount * (image - its Gaussian blur)."""
    return _generate("unsharp-mask", sigma=sigma, amount=amount, sigma_z=sigma_z)


def log(sigma: float, size: Size | None = None, *, sigma_z: float | None = None) -> Kernel:
    """The Laplacian of a Gaussian."""
    return _generate("log", size, sigma=sigma, sigma_z=sigma_z)


def dog(
    sigma: float, ratio: float | None = None, size: Size | None = None, *, sigma_z: float | None = None
) -> Kernel:
    """`gaussian(sigma)` minus `gaussian(ratio * sigma)`. The default ratio is 1.6."""
    return _generate("dog", size, sigma=sigma, ratio=ratio, sigma_z=sigma_z)


def prewitt() -> Kernel:
    """Responds to horizontal edges, and its transpose to vertical ones."""
    return Kernel("prewitt")


def sobel() -> Kernel:
    """Responds to horizontal edges, and its transpose to vertical ones."""
    return Kernel("sobel")


def scharr() -> Kernel:
    """Responds to horizontal edges, and its transpose to vertical ones."""
    return Kernel("scharr")


def gabor(
    sigma: float,
    wavelength: float,
    angle: float = 0,
    phase: float = 0,
    aspect: float = 1,
    size: Size | None = None,
    *,
    zero_mean: bool = False,
    unit_gain: bool = False,
    imaginary: bool = False,
) -> Kernel:
    """A cosine wave under a Gaussian whose peak is 1. An angle of 0 gives vertical stripes.

    With `zero_mean` a flat field gives 0, and with `unit_gain` a grating of this wavelength and angle keeps
    its amplitude. `imaginary` gives the sine that pairs with the cosine.
    """
    wave = {"sigma": sigma, "wavelength": wavelength, "angle": angle, "phase": phase, "aspect": aspect}
    return _generate("gabor", size, **wave, zero_mean=zero_mean, unit_gain=unit_gain, imaginary=imaginary)


def gabor_pair(
    sigma: float,
    wavelength: float,
    angle: float = 0,
    phase: float = 0,
    aspect: float = 1,
    size: Size | None = None,
    *,
    zero_mean: bool = False,
    unit_gain: bool = False,
) -> tuple[Kernel, Kernel]:
    """The real and imaginary parts of a complex `gabor`, scaled alike."""
    wave = (sigma, wavelength, angle, phase, aspect, size)
    return (
        gabor(*wave, zero_mean=zero_mean, unit_gain=unit_gain),
        gabor(*wave, zero_mean=zero_mean, unit_gain=unit_gain, imaginary=True),
    )


def lowpass(cutoff: float, transition: float | None = None) -> Kernel:
    """A round windowed sinc whose gain is 1/2 at `cutoff`, and falls across a band `transition` wide."""
    return _generate("lowpass", cutoff=cutoff, transition=transition)


def bandpass(low: float, high: float, transition: float | None = None) -> Kernel:
    """`lowpass(high)` minus `lowpass(low)`."""
    return _generate("bandpass", low=low, high=high, transition=transition)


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


def contrast_sensitivity(ppd: float, tolerance: float | None = None, size: Size | None = None) -> Kernel:
    """The contrast sensitivity function of Mannos and Sakrison (1974), at `ppd` pixels per degree."""
    return _generate("csf", size, ppd=ppd, tolerance=tolerance)


def random(size: Size, seed: int = 1) -> Kernel:
    """Uniform weights that sum to 1. The same seed gives the same kernel everywhere."""
    return _generate("random", size, seed=seed)

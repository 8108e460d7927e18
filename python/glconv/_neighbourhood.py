"""Rank filters, morphology, and filters that keep edges."""

import math
import numbers
from collections.abc import Sequence
from typing import Any, Protocol, Unpack

import numpy as np

from ._arguments import TABLE, parameter_at, table_value
from ._blame import names_arguments
from ._core import InvalidArgument
from ._device import Input, Output, loaded
from ._direct import KernelRunOptions, run_kept
from ._kernel import KernelLike
from ._node import call, input
from ._options import Border, Missing

Lengths = int | str | Sequence[int]


class Options(KernelRunOptions, total=False):
    """As for `convolve`."""

    border: Border
    missing: Missing
    axes: str | None
    out: Output | None
    alpha: bool


class FootprintOptions(Options, total=False):
    """As for `median`."""

    radius: float | str | None
    radius_z: float | str | None
    footprint: KernelLike | None
    anchor: Sequence[int] | None


class Filter(Protocol):
    def __call__(
        self, image: Input, size: Lengths | None = None, **options: Unpack[FootprintOptions]
    ) -> Any: ...


def _check_lengths(given: dict[str, Any]) -> None:
    if np.ndim(given.get("size", 0)) > 1 or np.size(given.get("size", 0)) > 3:
        raise InvalidArgument("size takes up to three lengths; give any other shape as footprint=")
    for name in ("radius", "radius_z"):
        if np.ndim(given.get(name, 0)) > 0:
            raise InvalidArgument(f"{name} takes one length; a ball has a radius and a radius_z")


def _as_row(given: dict[str, Any]) -> dict[str, Any]:
    """For an array of one axis, where a square or a disc would take in the border above and below."""
    given = {name: value for name, value in given.items() if value is not None}
    radius = given.get("radius")
    if isinstance(radius, numbers.Real) and 0 < float(radius) < math.inf:
        if given.keys().isdisjoint({"size", "footprint", "radius_z"}):
            given["size"] = 2 * math.floor(given.pop("radius")) + 1
    elif given.keys().isdisjoint({"radius", "footprint"}):
        given.setdefault("size", 3)
    for name, across in (("size", 1), ("anchor", 0)):
        value = np.ravel(given.get(name, ()))
        if value.size == 1 and value.dtype.kind in "iu":
            given[name] = (across, value[0])
    return given


def _run(function: str, images: Sequence[Input], given: dict[str, Any]) -> Any:
    """`given` holds the function's own arguments, and the options of the call."""
    arrays = [loaded(image) for image in images]
    out, axes, alpha = given.pop("out", None), given.pop("axes", None), given.pop("alpha", False)
    _check_lengths(given)
    if len(arrays[0].shape) == 1 and axes in (None, "x") and "size" in given:
        given = _as_row(given)
    settings = {}
    for name in list(given):
        if (parameter := parameter_at(function, name)) and (value := given.pop(name)) is not None:
            settings[name] = table_value(parameter, value)
    return run_kept(
        (function, len(arrays), settings),
        lambda: [call(function, *map(input, ("in", "guide")[: len(arrays)]), **settings)],
        arrays[0],
        lambda pipeline: pipeline._run(arrays, [], out, alpha, axes),
        out is not None,
        **given,
    )


@names_arguments
def median(image: Input, size: Lengths | None = None, **options: Unpack[FootprintOptions]) -> Any:
    """The middle value under a footprint, exactly. Of an even number it is the upper one, as in SciPy.

    The footprint is 3 by 3 unless one of `size`, `radius` and `footprint` is given. One of two dimensions
    filters each plane of a volume by itself. The other options are those of `convolve`.

    Args:
        size: A box: one number for a square or along a 1-D array, (rows, columns) or (planes, rows, columns).
        radius: A disc, of the pixels whose centres lie within it. With `radius_z` it is a ball.
        footprint: The non-zero values of an array.
        anchor: The index of the footprint's value that lies over the output.
    """
    return _run("median", [image], {"size": size, **options})


@names_arguments
def percentile(
    image: Input, percent: float, size: Lengths | None = None, **options: Unpack[FootprintOptions]
) -> Any:
    """The value that this share of those under a footprint lie below. The rest is as for `median`."""
    return _run("percentile", [image], {"percent": percent, "size": size, **options})


@names_arguments
def rank(image: Input, rank: int, size: Lengths | None = None, **options: Unpack[FootprintOptions]) -> Any:
    """The value that so many under a footprint lie below; -1 is the greatest. The rest is as for `median`."""
    return _run("rank", [image], {"rank": rank, "size": size, **options})


def _filter(name: str) -> Filter:
    @names_arguments
    def function(image: Input, size: Lengths | None = None, **options: Unpack[FootprintOptions]) -> Any:
        return _run(name, [image], {"size": size, **options})

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{TABLE[name][0].summary}. The arguments are those of `median`."
    return function


minimum = _filter("minimum")
maximum = _filter("maximum")
erode = _filter("erode")
dilate = _filter("dilate")
opening = _filter("opening")
closing = _filter("closing")
top_hat = _filter("top_hat")
black_hat = _filter("black_hat")
morphological_gradient = _filter("morphological_gradient")
local_maxima = _filter("local_maxima")


@names_arguments
def bilateral(
    image: Input,
    sigma: float,
    sigma_range: float,
    *,
    radius: float | None = None,
    sigma_z: float | None = None,
    **options: Unpack[Options],
) -> Any:
    """A Gaussian blur of `sigma` pixels, among those whose values lie within about `sigma_range`.

    It reaches `radius` pixels, by default twice `sigma`, and with `sigma_z` across planes too. Colours are
    compared by their Euclidean distance. The other options are those of `convolve`.
    """
    own = {"sigma": sigma, "sigma_range": sigma_range, "radius": radius, "sigma_z": sigma_z}
    return _run("bilateral", [image], {**own, **options})


@names_arguments
def guided(
    image: Input,
    epsilon: float,
    size: Lengths = 9,
    *,
    guide: Input | None = None,
    joint: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Smooths the image where the guide's variance in a window of `size` is well below `epsilon`.

    The guide is by default the image itself. Each channel has its own, unless `joint` fits all three colours
    of the guide at once. The other options are those of `convolve`.
    """
    images = [image] if guide is None else [image, guide]
    return _run("guided", images, {"epsilon": epsilon, "size": size, "joint": joint, **options})

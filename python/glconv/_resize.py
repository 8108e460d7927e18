"""Images at other sizes."""

import operator
from typing import Any, Literal, Unpack

import numpy as np

from . import _core
from ._axes import checked_axes
from ._blame import names_arguments
from ._device import Input, Output, loaded, named_axes
from ._direct import RunOptions, run_kept
from ._node import Node, call, input
from ._types import stored_type


@names_arguments
def resize(
    image: Input,
    size: tuple[int, int] | None = None,
    *,
    scale: float | tuple[float, float] | None = None,
    method: Literal["nearest", "linear", "cubic", "lanczos", "area"] = "linear",
    antialias: bool = True,
    out: Output | None = None,
    axes: str | None = None,
    alpha: bool = False,
    **options: Unpack[RunOptions],
) -> Any:
    """The image at `size`, which is (rows, columns), or at `scale` times its size, or at the size of `out`.

    `scale` is one factor, or one for the rows and one for the columns. `antialias` widens the filter when
    shrinking. Each plane of a volume is resized by itself. The other options are those of `convolve`.
    """
    array = loaded(image)
    if size is None and scale is None and out is not None:
        lengths = dict(zip(checked_axes(out.shape, named_axes(array, axes)), out.shape, strict=True))
        size = (lengths.get("y", 1), lengths["x"])
    if (size is None) == (scale is None):
        raise TypeError("give one of size and scale")
    if size is not None and np.shape(size) != (2,):
        raise ValueError(f"size is (rows, columns), not {size!r}; a factor goes as scale=")
    target = {"size": np.asarray(size).tolist(), "scale": np.asarray(scale).tolist()}
    return run_kept(
        ("resize", target, method, antialias),
        lambda: [call("resize", input(), **target, method=method, antialias=antialias)],
        array,
        lambda pipeline: pipeline(array, out, axes=axes, alpha=alpha),
        out is not None,
        **options,
    )


@names_arguments
def pyramid(
    image: Input,
    levels: int,
    kind: Literal["gaussian", "laplacian"] = "gaussian",
    *,
    axes: str | None = None,
    alpha: bool = False,
    **options: Unpack[RunOptions],
) -> list[Any]:
    """That many images. The first has the input's size, and each other half that of the last.

    A Laplacian level is the Gaussian one less the next brought up. The last stays Gaussian, and all are
    floats, so that the levels add up to the image again. The other options are those of `convolve`.
    """
    if kind not in ("gaussian", "laplacian"):
        raise _core.InvalidArgument(f"unknown kind {kind!r}; use gaussian or laplacian")
    if operator.index(levels) < 1:
        raise _core.InvalidArgument(f"a pyramid has 1 level or more, not {levels}")
    array = loaded(image)
    if kind == "laplacian" and options.get("dtype") is None:
        # The last level must not be rounded either.
        options["dtype"] = np.promote_types(stored_type(array.dtype), np.float32)

    def outputs() -> list[Node]:
        finer = [call(f"{kind}_pyramid", input(), level) for level in range(levels - 1)]
        return [*finer, call("gaussian_pyramid", input(), levels - 1)]

    made = run_kept(
        ("pyramid", levels, kind),
        outputs,
        array,
        lambda steps: steps(array, axes=axes, alpha=alpha),
        False,
        **options,
    )
    return list(made) if levels > 1 else [made]

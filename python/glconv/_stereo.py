"""Disparity maps."""

from functools import partial
from typing import Any, Literal

from . import _core
from ._blame import names_arguments
from ._device import DeviceLike, Input, Output, deliver, device_for, nbytes, operand
from ._direct import lend
from ._types import Effort


@names_arguments
def stereo(
    left: Input,
    right: Input,
    *,
    min_disparity: int = 0,
    max_disparity: int = 63,
    method: Literal["sad", "sgm"] = "sad",
    radius: int | None = None,
    step_penalty: int | None = None,
    jump_penalty: int | None = None,
    left_right_check: bool = False,
    out: Output | None = None,
    device: DeviceLike = None,
    effort: Effort = "estimate",
    variant: str = "",
) -> Any:
    """The disparities of two rectified uint8 images, as float32: left[y, x] matches right[y, x - d].

    Both ends of the range are included. "sad" is block matching, by default with radius 8, and "sgm" is
    semi-global matching, by default with radius 2. The penalties and `left_right_check`, which makes
    unconfirmed pixels NaN, belong to "sgm". The last three options are those of `convolve`.
    """
    device = device_for(device, left)
    options = (
        min_disparity,
        max_disparity,
        method,
        radius,
        step_penalty,
        jump_penalty,
        bool(left_right_check),
    )
    sources = (operand(left), operand(right))

    def make() -> _core.StereoMatcher:
        plan = _core.PlanOptions(effort, variant, None)
        return _core.StereoMatcher(device._core, _core.StereoOptions(*options), plan)

    def match(matcher: _core.StereoMatcher) -> Output:
        return deliver(partial(matcher.run, *sources), device, out)

    # Its buffers can hold a cost for each pixel and disparity.
    size = nbytes(sources[0]) * (max_disparity - min_disparity + 1)
    return lend(("stereo", device, effort, variant, options), make, size, match)

"""Stands in for `scipy.ndimage`. Its filters and morphology run in glconv, and other names are SciPy's own.

A call that glconv cannot do goes to SciPy too; `glconv.calls()` tells which did. These differ on purpose:

- Integer results round half to even and saturate, where SciPy truncates and wraps. Passes along several axes
  are not rounded in between.
- Arithmetic is float32, unless the input or the output is float64 or an integer of 32 bits or more.
- A NaN or Inf reaches exactly the outputs where it meets a non-zero weight, and a NaN those whose footprint
  it lies under.
- A masked array gives a masked result, as from `glconv.convolve`, where SciPy ignores the mask.
"""

from typing import Any

from ._nd_binary import *  # noqa: F403
from ._nd_linear import *  # noqa: F403
from ._nd_rank import *  # noqa: F403
from ._stand_in import all_names, scipy_attribute


def __dir__() -> list[str]:
    return all_names("ndimage")


def __getattr__(name: str) -> Any:
    # SciPy is not imported until it is needed.
    return all_names("ndimage") if name == "__all__" else scipy_attribute("ndimage", name)
